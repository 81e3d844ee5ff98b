"""clinscribe users"""

from argparse import Namespace
from contextlib import closing
from pathlib import Path

from platformdirs import user_data_path

from clinscribe.cli.output import say
from clinscribe.errors import InputError
from clinscribe.service.database import Database
from clinscribe.service.users import Users


def run(options: Namespace) -> int:
    if (options.action == "list") == bool(options.name):
        raise InputError("Give a name with `add` and `remove`, and none with `list`.")
    with closing(Database(data_folder(options))) as database:
        users = Users(database)
        if options.action == "add":
            print(users.add(options.name, options.practitioner))
            say(f"That is the token of {options.name}. It is not shown again, and any earlier one has ended.")
        elif options.action == "remove":
            users.remove(options.name)
        else:
            for user in users.all():
                print(user.name, user.practitioner or "", sep="\t")
    return 0


def data_folder(options: Namespace) -> Path:
    return options.data or user_data_path("clinscribe")
