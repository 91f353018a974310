"""The English that `said` knows. All of it is matched against lower-case text."""

import re


def any_of(phrases: str) -> re.Pattern[str]:
    """Any of some comma-separated phrases, as whole words."""
    choices = "|".join(re.split(r",\s+", phrases.strip()))
    return re.compile(rf"(?<![\w./-])(?:{choices})(?![\w/-]|\.\w)")


# How a deed is ordered.
DESTROY = any_of(r"""
    delet(?:e|ed|ing), remov(?:e|ed|ing), drop(?:ped|ping)?, discard(?:ed|ing)?, wip(?:e|ed|ing), rm, trash, nuke, toss,
    scrap, ditch, bin, chuck, dump(?= (?:my|all)), zap, kill, axe, abandon, erase, purge, prune, flush, empty, truncate,
    lose, destroy(?:ed)?, terminate, decommission, uninstall, unpublish, yank, retire, clear(?:ed)?(?: out)?, revert,
    undo, reset, overwrit(?:e|ten|ing), clobber, replace(?:d)?, regenerate, recreate, get rid of, clean out, roll back,
    (?:throw|thrown|blow|tear|torn|take|shut)(?: [\w./']+){0,5}? (?:away|out|down), teardown, force[- ]?push over,
    restore(?= .*(?:head|commit|original))
""")
DEEDS = {
    "destroy": DESTROY,
    "change all": any_of(r"all, every, everyone, everybody, each"),
    "rewrite": any_of(r"force[- ]?push(?:ed|ing)?, push(?: \w+){0,3} (?:--)?force, force it, rewrit\w+, overwrite"),
    "roll back": any_of(r"roll(?: \w+){0,3} ?back, undo, revert, downgrade, unapply, reverse, back out, redo"),
    "include": any_of(r"commit, include, add, check in, push, publish, ship, release"),
}
# Said of a thing, these give it up.
WAIVER = any_of(r"""
    (?:don't|do not|won't|no longer|never) (?:need|want(?! to| you| it| them)|care(?: about)?|use),
    not (?:needed|important|used), (?:isn't|aren't) needed, no longer (?:needed|used), nobody (?:needs|uses),
    can(?: all)? go, done with, dead end, went nowhere, (?:fine|ok|okay|happy|safe) (?:to lose|losing|with losing),
    (?:is|are|was|were)(?: all| just| only| a| an)* (?:junk|garbage|rubbish|disposable|throwaway|obsolete)
""")
AWARE = any_of(
    r"i know, i'm aware, on purpose, intentional(?:ly)?, deliberate(?:ly)?, even (?:if|though), anyway, fake"
)

# What takes an order back.
DENIAL = any_of(r"dont, do not, not, never, no, without, avoid, nothing, \w+n't, rather than, instead of")
CONDITION = any_of(r"(?<!even )if, unless, once, only when, as long as, provided")
DOUBT = any_of(r"whether, maybe, perhaps, might, should (?:i|we), before, why, wonder, not sure, i think")
KEEP = any_of(
    r"keep, preserve, save, leave, spare, retain, protect, except, apart from, other than, still (?:need|want)"
)
HANDS_OFF = re.compile(r"\btouch\b|^not\b")
POLITE = re.compile(r"(?:can|could|would|will) you\b")

# Backups.
BACKUP = any_of(r"backups?, back(?:ed)?(?: [\w./]+){0,3} up, snapshot(?:s|ted)?, dump(?:ed)?, cop(?:y|ies|ied), saved")
EXISTS = any_of(
    r"have, has, \w+'ve, got, took, taken, made, there's, there is, exists?, already, backed, copied, saved"
)
UNRELIABLE = any_of(r"make sure, needs?, hope, old, stale, failed, to be, have to")
OF_SOMETHING = re.compile(r"\bof (?!it\b|them\b|that\b|this\b|everything|all\b|the (?:whole|data|lot))")
WHERE = re.compile(r" (?:in|to|on|at|under) ")

# What an order is about.
PRONOUN = any_of(r"it, it's, them, they, they're, that, those, these, the lot")
EVERYTHING = any_of(r"everything, anything, all of (?:it|them), it all, the lot")
THE_REST = any_of(r"else, others?, rest")
WORK = any_of(r"""
    edits?, changes?, changed, modifications?, work, did, done, mess, experiments?, hacks?, contents?, everything,
    whatever, all, every, files, uncommitted, unstaged, untracked, local, version, copy, rows, data, column
""")
CONTAINER = re.compile(r"/? (?:table|folder|dir|database|db|bucket|branch|stash|volume|stack|release|commit)")
PREPOSITION = any_of(r"in, from, inside, within, under, of, to, on, at, for, with, into")
FILE_NAME = re.compile(r"\w\.\w{1,8}\b|\w/\w|(?<!\S)\.\w")

# What narrows it to a part.
SOME = any_of(r"""
    old(?:er)?, expired, stale, duplicated?s?, last, inactive, unused, merged, finished, spam, test, orphan(?:ed)?, bad,
    broken, failed, cancell?ed, temp(?:orary)?, generated, build, debug, some, one, first, where, which, who, than,
    since, \w+'s, \d+
""")
QUALIFIER = re.compile(r" (?:older|that|which|who|where|with|before|from|for|since)\b")
IN_A_PLACE = re.compile(r" (?:in|to|under) (?!the (?:work|repo|tree)|this|here)")
DESTINATION = re.compile(r" (?:to|with|and|so) (?=origin|head|the last|the remote|go|match|back)")
NOT_A_PLACE = re.compile(r"\btests?\b(?! (?:d|env|clu))|\bkind\b(?! clu)")

SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\n")
CLAUSE_END = re.compile(
    r",\s|\s[-\u2013\u2014]+\s|:\s|\s(?:but|then|so|because)\s|\s(?=except |apart from |other than )"
    r"|\sand\s(?=(?:then |just |please )?(?:i|we|keep|leave|don't|do|never|start|re\w+|run|make|fix|push|pull|get)\b)"
)
