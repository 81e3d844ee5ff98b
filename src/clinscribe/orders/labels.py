"""What the networks say about each word, and where in their output they say it."""

ORDER_TYPES = ("medication", "lab", "imaging", "followup")
KINDS = ("none", *ORDER_TYPES, "referral", "procedure")

ACTIONS = ("new", "change", "renew", "stop")
WITHDRAWALS = ("retracted", "declined", "corrected", "not_needed")
STATUSES = (*ACTIONS, *WITHDRAWALS, "conditional", "unchanged", "taking", "past", "allergy", "other_person", "talk")

DESCRIBING = ("dose", "strength", "form", "route", "freq", "dur", "prn", "site", "when", "note", "if")
ROLES = ("none", *DESCRIBING, "old", "withdrawal", "why")

# The encoder tags each word by itself. The reader tags it again, as it bears on one mention.
STATUS = slice(0, len(STATUSES))
ROLE = slice(STATUS.stop, STATUS.stop + len(ROLES))

KIND = slice(ROLE.stop, ROLE.stop + len(KINDS))
OPENS = KIND.stop
TAG_COUNT = OPENS + 1

SAME, REASON_START, REASON_END = range(ROLE.stop, ROLE.stop + 3)
OUTPUT_COUNT = REASON_END + 1

LONGEST_REASON = 16
