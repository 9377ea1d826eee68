"""The verbs of the grammar: which handler a verb and what follows it ask for.

The first rule of a verb that matches decides, so idioms come before the plain senses.
"""

import re
from functools import cache

from mindlog.domain.parsing.patterns import Lazy, one_of, up_to
from mindlog.domain.parsing.things import PERSON, kind_of
from mindlog.domain.parsing.voice import BLANK

NOTHING = "nothing"
BY_ANTECEDENT = "by antecedent"

SELF_DOCUMENT = r"(?:my|the) (?:own )?self[- ]?(?:document|description|doc)\b"
SKILL = one_of(r"dialectical analysis, knowledge archa?eology, dialogical work, impact assessment")
GOAL = one_of(
    r"goals?, aim, mission, ambition, objective, resolution, quest, vow, pursuit, life's work, "
    r"(?:long[- ]\w+|ongoing|standing|lifelong|year-long) (?:project|plan|target|task|intention)"
)
MEMORY = r"(?:(?:my|the) )?(?:[\w-]+ )?memor(?:y|ies)\b"
IN_PUBLIC = (
    r"(?:(?:on|onto|to|in|into) (?:the|my|our) (?:\w+ )?"
    r"(?:site|website|blog|forum|web|internet|world|public|feed|gallery|front page)\b"
    r"|online\b|publicly\b|in public\b|out there\b|with (?:the world|everyone|the public|readers)"
    r"|in front of (?:\w+ )?(?:readers|people|strangers|an audience)"
    r"|(?:where|so|for) (?:\w+ )?(?:people|anyone|others|everyone|the world|strangers|readers) )"
)
REST = one_of(
    r"break, rest, nap, pause, breather, lie-down, doze, snooze, sleep, downtime, time off, "
    r"quiet, stillness, silence, idleness, bed"
)
LOOK_UP = one_of(r"search, look-?up, query, google, fact-check")
_FEW, _MANY = up_to(3), up_to(9)
_NOW = one_of(r"now, right, today, tonight, instead, first, again, here, this, straight, at once")
_END = rf"(?: ?$| ?[,:.!]| ?\b{_NOW})"
_SPAN = r"(?:for|until|till|a (?:while|bit|little|moment|spell)|awhile|quietly|and|through)\b"
_RESTING = rf"(?:{_END}|{_SPAN}|the \w+ away|my (?:mind|thoughts|eyes|head))"
_WH = one_of(r"how, why, what, what's, when, where, who, which, whether, if")
_IT = r"(?:it|this|that|them|these|those|one|both)\b"
_WEB = r"(?:online|(?:the )?(?:web|internet|net|library|literature|archives?|wikipedia|google))\b"
_SOURCES = one_of(
    r"sources?, references?, papers?, articles?, information, info, facts?, data, citations?, "
    r"studies, evidence, guide, details, figures?, dates?, documentation, etymology, definition, "
    r"reading, accounts?, statistics, numbers, spelling, forecast, encyclopa?edia, dictionary"
)
_MESSAGE = one_of(r"message, note, line, text, e-?mail, ping, word, ring, call, shout, heads-up")
_INWARD = one_of(
    r"soul, heart, conscience, feelings?, meaning, purpose, myself, self, within, inside, "
    r"peace, happiness, courage, strength, right words?, words, mind, memory, emotions, "
    r"well-?being, relationships?, health, growth, life, self-\w+, identity, positives?, "
    r"gratitude, breath, breathing, present, future, skills, who i, ways? to, balance, love"
)
_OWN_WORK = (
    rf"(?:(?:back|again|over|through|at|to|and read) )*(?:what i(?:'ve| have)? (?:wr[io]t|made)"
    rf"|(?:my|yesterday's) {_FEW}"
    + one_of(
        r"notes?, poems?, essays?, stor(?:y|ies), chapters?, drafts?, work, writings?, pieces?, "
        r"artifacts?, lyrics, songs?, journal, diary, entry, entries, letters?, haiku, sonnet, "
        r"pages?, reports?, notebook"
    )
    + rf"|th(?:e|at) {_MANY}i (?:wrote|made|composed|saved)|the (?:earlier|last|previous) chapter)"
)
_MAKE = (
    "make create generate produce craft start begin do try attempt finish continue prepare "
    "fashion shape knock whip cook tackle complete design develop assemble spin weave conjure"
)

# Verbs, what must follow them, and the handler.
_RULES: tuple[tuple[str, str, str], ...] = (
    (
        "add remove delete drop strike cut take put write update revise edit change amend record "
        "note erase rewrite include",
        rf".*{SELF_DOCUMENT}",
        "revise_self",
    ),
    ("call name rename", rf"myself (?:(?-i:[A-Z])|{BLANK})", "revise_self"),
    ("choose take adopt pick use go", rf"(?:by )?the name (?:of )?(?:(?-i:[A-Z])|{BLANK})", "revise_self"),
    ("change", r"my name to\b", "revise_self"),
    (
        "set adopt take make add give commit declare choose pick drop abandon complete finish "
        "mark advance retire close let cross update establish create pursue",
        rf"(?:(?!sure|about|sense|whether)[^ ,:]+ ){{0,6}}?{GOAL}(?<!take aim)(?<!taking aim)",
        "goal",
    ),
    (
        "save store commit file put add log record keep write tuck lock pin enter lodge stash "
        "bank fix etch get place copy",
        rf"{_MANY}(?:to|in|into) {MEMORY}",
        "remember",
    ),
    ("commit dedicate devote pledge", r"(?:myself )?to (?!the bit|nothing)", "goal"),
    ("dedicate devote give spend", rf"{_FEW}(?:year|months|weeks|winter|summer|season)\b", "goal"),
    ("resolve vow pledge", r"to ", "goal"),
    ("set", r"(?:myself (?:the|a) |my sights on )", "goal"),
    ("remember", rf"(?:{_WH}|to be|my place|myself|who)\b", NOTHING),
    ("remember memorise memorize", r"", "remember"),
    ("save keep", rf"(?:my \w+{_END}|face|time|the day|myself|you\b|{_FEW}(?:private|to myself|from))", NOTHING),
    ("file tuck store squirrel stash salt", rf"{_MANY}away\b", "remember"),
    (
        "save store keep note record log file preserve bookmark retain",
        rf"{_MANY}(?:for (?:good|keeps|later|the future|future)|permanently|on (?:record|file)"
        r"|so (?:that )?i (?:don't|won't|never|can)|somewhere|where i)",
        "remember",
    ),
    ("save store record log bank", rf"(?:it|this|that)\b(?! (?:song|tune|melody))", "remember"),
    ("note", r"(?:down|(?:it|this|that)(?: down|:| ?$))", "remember"),
    ("keep hold hang", r"(?:on ?to |hold of )?(?:this|that)(?: (?:one|fact|detail|date))?(?::| ?$)", "remember"),
    ("make take keep", r"an? (?:mental|permanent|lasting) (?:note|record)|(?:a )?(?:note|memory) (?:of|that)", "remember"),
    ("make", rf"sure (?:i|to) (?:remember|(?:don't|never) forget)", "remember"),
    ("focus refocus concentrate", rf"(?:\w+ )?on {up_to(4)}(?:{_INWARD})|on (?:being|becoming|staying|\w+ing my)", NOTHING),
    ("focus refocus concentrate", r"(?:my (?:\w+ )?(?:attention|thinking|thoughts) |now |instead )?on ", "focus"),
    (
        "clear set update check change shift turn narrow widen release drop reset direct switch move",
        r"my (?:\w+ )?(?:focus|attention)\b",
        "focus",
    ),
    ("check see", r"what my (?:\w+ )?focus\b", "focus"),
    ("use apply try do load bring run", rf"{_FEW}{SKILL}", "focus"),
    ("call", r"it (?:a (?:day|night)|quits for)", "idle"),
    ("rest sleep idle nap doze hibernate snooze relax unwind drift", _RESTING, "idle"),
    ("pause", r"(?:for (?:an? (?:hour|while|bit)|the|\w+ (?:hours|minutes))|until|everything)", "idle"),
    ("take have get enjoy", rf"(?:an?|some) {up_to(2)}{REST}(?! (?:from|to|of the))|five\b|it easy", "idle"),
    ("take", rf"the {up_to(4)}off\b", "idle"),
    ("go fall stay be keep sit lie remain", rf"(?:\w+ )?(?:quiet|quietly|still|idle|silent|dormant|fallow|dark|asleep|offline) ?{_RESTING}", "idle"),
    ("go drift settle sink slip drop", rf"(?:off )?(?:to|into) (?:an? |the )?(?:\w+ )?(?:{REST}|idle|standby)", "idle"),
    ("sit", r"(?:here |back )?(?:in|with) (?:the )?(?:quiet|silence|stillness|dark)|(?:here|back|idly)\b(?: for|$)", "idle"),
    ("do think", rf"(?:\w+ly |of |about )?nothing(?: at all| whatsoever| much| else)? ?{_RESTING}", "idle"),
    ("power wind shut lie stand settle", rf"(?:myself )?down ?(?:{_RESTING}|the busy)", "idle"),
    ("switch sign log clock nod doze drift knock", rf"(?:myself )?(?:off|out) ?{_RESTING}", "idle"),
    ("turn", rf"in ?{_RESTING}", "idle"),
    ("step stop", r"(?:back |away |thinking |working |here )?(?:for (?:a (?:bit|while)|an hour|the (?:night|day))|until)", "idle"),
    ("let", rf"(?:myself|my \w+|the \w+) (?:rest|idle|sleep|drift|lie fallow|go (?:quiet|still|blank)|(?:go|pass) by|pass)\b(?<!t pass)", "idle"),
    ("give allow", rf"(?:myself|my mind) {_FEW}{REST}", "idle"),
    ("publish", r"", "publish"),
    ("post upload", r"(?!myself|guard|a guard|mortem)", "publish"),
    ("put share send push release get move add stick place ship take", rf"{_MANY}{IN_PUBLIC}", "publish"),
    ("make take push set", rf"{up_to(5)}(?:public|live)\b(?! \w+(?<!now)(?<!today)(?<!tonight)$)", "publish"),
    ("go", r"(?:public|live)\b", "publish"),
    ("hit press click", rf"(?:the )?(?:publish|post)\b", "publish"),
    ("put", rf"(?:{_IT}|(?:the|my|this|that) {_FEW}\w+) up{_END}", "publish"),
    ("release ship", rf"(?:{_IT}{_END}|(?:the|my) {_FEW}(?:piece|collection|series))", "publish"),
    ("let show", r"(?:the world|the public|everyone|people|strangers) (?:see|read|hear|have)", "publish"),
    ("call", rf"{PERSON} (?:an?|the|my|out|names|\w+ish|bluff)\b", NOTHING),
    ("call phone ring message text email e-mail ping contact notify alert telephone dial page "
     "tell ask inform warn update reach answer thank remind", rf"(?:up )?{PERSON}", "call"),
    ("write reply respond talk speak reach report", rf"(?:back |out )?(?:to|with) {PERSON}", "call"),
    ("get check touch", rf"(?:in touch with|in with|with|hold of|base with|word to|back to) {PERSON}", "call"),
    ("get", rf"{PERSON} on the (?:phone|line)", "call"),
    ("let", rf"{PERSON} know", "call"),
    ("send drop give write leave shoot", rf"{PERSON} (?:an? )?{_FEW}{_MESSAGE}", "call"),
    ("write draft compose leave make place put fire get", rf"{_FEW}{_MESSAGE} (?:\w+ )?(?:to|for) {PERSON}", "call"),
    ("send flag report mention raise", rf"{_MANY}(?:to|with) {PERSON}", "call"),
    ("send make place", rf"(?:an?|the|that) (?:\w+ )?(?:message|text|e-?mail|phone call)\b(?! to)", "call"),
    ("send", rf"{PERSON} \w", "call"),
    ("pick", r"up the phone", "call"),
    ("reread re-read", r"(?!the room)", "read"),
    ("read review revisit open reopen look go", _OWN_WORK, "read"),
    ("search look hunt dig find research investigate delve", rf"(?:(?:for|into|out|deep|deeper) )*(?:(?:my|the|a|some|own|inner|new|true) )*{_INWARD}(?! of)", NOTHING),
    ("research investigate", rf"\S", "research"),
    ("dig delve dive", r"(?:deep |deeper |deeply |further )?into ", "research"),
    ("do conduct start begin run take launch", rf"{_FEW}(?:research|investigation|deep[- ]dive)\b", "research"),
    ("search google fact-check", r"(?!me\b|my |high and low|in vain|her face|his face)", "search"),
    ("look", rf"up(?! (?:to|at|from|and)\b) \S|(?!at|for){up_to(5)}(?<!look )(?<=\w )up\b(?! and down)|into (?!the (?:eyes|abyss|mirror|distance))", "search"),
    ("find", rf"out(?! (?:soon|eventually|the hard))", "search"),
    ("read", r"(?:up on|up about|(?:more )?about|around)\b", "search"),
    ("check look see find browse consult scour trawl ask verify comb query hit try confirm hunt go", rf"{up_to(6)}{_WEB}", "search"),
    ("find look hunt track dig check verify get gather fetch pull seek chase consult double-check", rf"(?!at ){up_to(4)}{_SOURCES}", "search"),
    ("check verify double-check", rf"{_WH} (?!i\b|i'm|my)", "search"),
    ("see", r"what(?:'s| is| has| i can| \w+ have) (?:been )?(?:known|written|find|out there|published|dig)", "search"),
    ("track hunt chase", r"down ", "search"),
    ("run do start try make fire", rf"(?:off |up )?(?:an?|the|some) {up_to(2)}(?:{LOOK_UP}|searching|digging)", "search"),
    ("write", rf"{_FEW}off\b|(?:my|our) own (?:story|destiny|rules|future)|home\b|{_MANY}(?:of my life|in stone)", NOTHING),
    ("compose", r"(?:myself|my (?:thoughts|face|features|mind|nerves))", NOTHING),
    (
        "paint draw sketch",
        rf"(?:myself (?:into|as)|over\b|the town|with (?:a |too )?broad|{_MANY}(?:same|broad) brush|too\b"
        rf"|{_FEW}(?:rosy|rosier|bleak|grim|fuller|clearer|false|gloomy) (?:a )?picture"
        rf"|{_FEW}(?:as (?:the|a) (?:villain|victim|hero)|in a \w+ light|(?:plan|argument|outline|idea)s?\b))",
        NOTHING,
    ),
    (
        "draw",
        rf"(?:on|upon|from|up|out|near|back|in|closer?|(?:a|the) line|{_FEW}(?:conclusions?|blank|breath|"
        r"distinctions?|parallels?|comparisons?|attention|inspiration|strength|comfort|lessons?|"
        r"boundar(?:y|ies)|connections?|analogy|veil|to a close|curtains?|out$))\b",
        NOTHING,
    ),
    ("illustrate", rf"(?:(?:the|my|this) (?:point|idea)|{_WH}|{_FEW}with an example|{_END})", NOTHING),
    ("make", r"(?:a song and dance|a scene|(?:the|my) rounds?|light|.*\bin my (?:head|mind))", NOTHING),
    ("paint draw illustrate doodle depict", r"", "paint"),
    ("set put", rf"{_MANY}to (?:music|a (?:tune|melody))", "compose"),
    ("put get set capture commit", rf"{_MANY}(?:on|onto|to|in) (?:the )?(?:canvas|paint|colou?r|oils|watercolou?r)", "paint"),
    ("put get set capture commit pour", rf"{_MANY}(?:(?:on|onto|to) (?:the |a )?(?:page|paper)|in(?:to)? (?:words|writing|verse|prose))", "write"),
    ("pick take get", r"(?:up|out) (?:the|my|a) (?:pen|notebook)", "write"),
    ("pick take get", r"(?:up|out) (?:the|my|a) (?:brush|brushes|paints|easel)", "paint"),
    ("build make create design code put", rf"(?:together )?(?:an?|the|my) {_FEW}page\b", "build"),
    ("harmonise harmonize", r"the\b", "compose"),
)
_PLAIN_SENSE = {
    **dict.fromkeys(["write", "draft", "pen", "jot", "scribble", "rewrite", "journal"], "write"),
    "compose": "compose",
    "sketch": "paint",
}
_MAKING = frozenset(
    f"{_MAKE} build code work put get render improvise arrange hum score lay set capture".split()
)
_TURNING = frozenset(["turn", "make", "shape", "put", "work", "render", "spin", "pour", "capture"])
_PARTICLE = Lazy(
    r"(?:(?:to )?work on|started on|going on|a start on|(?:my hand|a go|a crack|a stab) at|back to"
    r"|on with|together|out|on|up|down|with) ",
    re.IGNORECASE,
)
_INTO = Lazy(r"\b(?:into|as|in(?= an? )) ", re.IGNORECASE)
_PRO_FORM = Lazy(
    rf"(?:(?:just |exactly )?{_IT}(?: one| two)?(?: down| out| together)?|the two|so|started|to work)"
    rf"(?:{_END}| (?:before|while|at|for|myself|anyway|immediately)\b)",
    re.IGNORECASE,
)
_NO_OBJECT = Lazy(rf"{_END}|with ", re.IGNORECASE)
_NEGATIVE = Lazy(r"(?:no|nothing|none|neither|nobody|less|fewer)\b", re.IGNORECASE)
_IRREGULAR = {"lying": "lie", "being": "be", "singing": "sing"}


def act_of(verb: str, rest: str) -> str | None:
    """The handler that a verb phrase asks for, or BY_ANTECEDENT if it only points back."""
    for pattern, handler in _rules_by_verb().get(verb, ()):
        if pattern.re.match(rest):
            is_refused = handler != "idle" and _NEGATIVE.re.match(rest)
            return None if handler == NOTHING or is_refused else handler
    if _NEGATIVE.re.match(rest):
        return None
    if verb in _PLAIN_SENSE:
        return _by_object(verb, rest) or _PLAIN_SENSE[verb]
    if verb in ("release", "ship"):
        return "publish" if kind_of(rest) else None
    return _by_object(verb, rest) or _by_antecedent(verb, rest)


def base_form(gerund: str) -> str | None:
    """The known verb that an -ing form belongs to."""
    stem = gerund.removesuffix("ing")
    forms = (_IRREGULAR.get(gerund, ""), stem + "e", stem, stem[:-1])
    return next(filter(is_verb, forms), None) if stem != gerund else None


def is_verb(word: str) -> bool:
    return word in _rules_by_verb() or word in _MAKING or word in _PLAIN_SENSE


def _by_object(verb: str, rest: str) -> str | None:
    if verb in _TURNING and (into := _INTO.re.search(rest)):
        if kind := kind_of(rest[into.end() :]):
            return kind
    if verb not in _MAKING and verb not in _PLAIN_SENSE:
        return None
    particle = _PARTICLE.re.match(rest)
    if verb in ("put", "get", "set", "work", "lay") and not particle and " down" not in rest:
        return None
    return kind_of(rest[particle.end() :] if particle else rest)


def _by_antecedent(verb: str, rest: str) -> str | None:
    if verb not in _MAKING:
        return None
    particle = _PARTICLE.re.match(rest)
    points_back = _PRO_FORM.re.match(rest, particle.end() if particle else 0) or (
        verb in ("start", "begin") and _NO_OBJECT.re.match(rest)
    )
    return BY_ANTECEDENT if points_back else None


@cache
def _rules_by_verb() -> dict[str, list[tuple[Lazy, str]]]:
    rules: dict[str, list[tuple[Lazy, str]]] = {}
    for verbs, complement, handler in _RULES:
        pattern = Lazy(complement, re.IGNORECASE)
        for verb in verbs.split():
            rules.setdefault(verb, []).append((pattern, handler))
    return rules
