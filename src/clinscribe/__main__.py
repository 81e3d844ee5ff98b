import sys

from clinscribe.cli.main import main

sys.exit(main())
