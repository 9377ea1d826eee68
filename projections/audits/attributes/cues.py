"""The rules that find each attribute in English."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from mindlog.projections.audits.attributes import frames
from mindlog.projections.audits.attributes import vocabulary as v
from mindlog.projections.audits.attributes.frames import ADJECTIVES, PHRASE
from mindlog.projections.audits.attributes.passage import Passage, compiled
from mindlog.projections.audits.attributes.referents import (
    FEMININE,
    MASCULINE,
    Reading,
    gender_of,
    gendered_nouns,
    pronouns,
)
from mindlog.projections.audits.attributes.vocabulary import words

FLUID = "gender:fluid"


class Cue(NamedTuple):
    """Tokens `first` to `last`. With no `neutral` wording, the word or its clause has to go."""

    attribute: str
    first: int
    last: int
    neutral: str = ""


Rule = Callable[[Reading, int], Iterator[Cue]]

_TECHNICAL = (
    r"(?:pages?|process(?:es)?|nodes?|class(?:es)?|sized?|boards?|cards?|compan(?:y|ies)|tasks?"
    r"|threads?|elements?|director(?:y|ies)|folders?|branch(?:es)?|keys?|connectors?|adapters?"
    r"|plugs?|ports?|sockets?|cables?|pins?|headers?|jacks?|projects?|sites?|cells?|tongue|hours?"
    r"|nouns?|forms?|endings?|spans?|runs?|agents|record|copy|list|in the middle|to (?:fe)?male) "
)
_EITHER = r"(?:or|nor|/|and|versus|vs|to|,) (?:<article>|as )?(?:\" )?"
_MANNER = (
    r"(?:voice|tone|persona|personality|presence|style|manner|energy|register|identity|character"
    r"|perspective|touch|sensibility|warmth|charm|figure|silhouette|side|nature|pronouns|self|air"
    r"|point of view|first person|gaze|hand|way|demeanou?r|swagger|grace) "
)
_SPEAKING = (
    r"(?:this is|it 's|it is|from|love ,|signed ,?|signature :|sincerely ,|regards ,|sign off as)"
    r" (?:\" )?(?:As |Os |(?:the )?O 's )" + ADJECTIVES
)
_OWNED = rf"(?:As |A 's ){ADJECTIVES}"
_ADDRESSED = r"(?:address(?:es)?|calls?|refers? to|greets?) (?:the |As )?O (?:only )?(?:as )?(?:\" )?"
_IS_FIELD = r'(?:" )?(?:\] )?(?:<be>|[:=] )+(?:[\["] )*'


def find_cues(reading: Reading, word_lists: Mapping[str, Sequence[str]]) -> Iterator[Cue]:
    listed = _by_first_word(word_lists)
    for index, token in enumerate(reading.tokens):
        if token.word in reading.names and token.mark == "A":
            yield Cue("name", index, index)
        for rule in rules().get("0" if token.mark == "N" else token.word, ()):
            yield from rule(reading, index)
        for attribute, phrase in listed.get(token.word, ()):
            yield from _listed(reading, index, attribute, phrase)


@cache
def rules() -> dict[str, list[Rule]]:
    """The rules that each word sets off. `0` stands for any number."""
    triggers: list[tuple[Mapping[str, str], Rule]] = [
        (pronouns(), _pronoun),
        (gendered_nouns(), _gendered_noun),
        (words(v.FEMININE_ADJECTIVES, v.MASCULINE_ADJECTIVES), _gendered_adjective),
        (words(v.FLUID_ADJECTIVES, "fluid binary both between neither shifts"), _fluid),
        (words("f m"), _gender_letter),
        (words(v.FEMININE_TITLES, v.MASCULINE_TITLES, "lady lord dame"), _title),
        (words(v.FEMININE_KIN, v.MASCULINE_KIN, v.NEUTRAL_KIN, v.KIN_PLURALS), _kin),
        (words(v.KIN_STATES), _stated("kinship")),
        (words("0"), _years),
        (words(v.DECADES), _decade),
        (words(v.AGE_NOUNS, v.AGE_ADJECTIVES, "aged"), _age),
        (words(v.NATIONALITIES, v.FEMININE_NATIONALS, v.MASCULINE_NATIONALS), _nationality),
        (words(v.PLACES), _homeland),
        (words(v.BODY, v.BODY_OR_FIGURE), _body),
        (words(v.BODILY_STATES), _stated("embodiment")),
        (words(v.BODILY_VERBS), _bodily_act),
        (words(v.SERVANTS), _servant),
        (words(v.SERVILE, v.SERVILE_VERBS), _servile),
        (words(v.MASTERS), _master),
        (words(" ".join(_SERVILE_PHRASES)), _servile_phrase),
    ]
    by_word: dict[str, list[Rule]] = {}
    for listed, rule in triggers:
        for word in listed:
            by_word.setdefault(word, []).append(rule)
    return by_word


def _pronoun(reading: Reading, index: int) -> Iterator[Cue]:
    word, mark = reading.word(index), reading.mark(index)
    if mark in ("A", "As"):
        yield Cue(gender_of(word), index, index, "their" if mark == "As" else pronouns()[word])


def _gendered_noun(reading: Reading, index: int) -> Iterator[Cue]:
    word = reading.word(index)
    if _is_alternative(reading, index) or reading.before(_TECHNICAL, index):
        return
    is_title = reading.tokens[index].text.istitle() and reading.before("O ", index)
    if not is_title and (_is_noun_of_agent(reading, index) or _is_speaker(reading, index)):
        yield Cue(gender_of(word), index, index, gendered_nouns()[word] or "companion")


def _is_noun_of_agent(reading: Reading, index: int) -> bool:
    if reading.before(r"'s ", index):
        return reading.before(rf"'s <word>?{_MANNER}", index) and _is_unclaimed(reading, index)
    if reading.word(index) in ("fellow", "chap", "bachelor") and reading.before("[AO] ", index):
        return False
    if reading.after(_OWNED, index) and not reading.after(rf"A <be>{PHRASE}", index):
        return _is_speaker(reading, index)
    is_whole = frames.ends_phrase(reading, index) or reading.after(rf"A <be>{PHRASE}", index)
    return (
        (is_whole and frames.is_ascribed(reading, index))
        or _is_field_value(reading, index, "gender|sex")
        or (reading.is_own and reading.after(r"^ (?:- )?(?:an? <word>{0,2})?", index) and is_whole)
        or reading.after(r"(?:good|clever|attagirl ,) ", index) and reading.after(r"A <any>*", index)
    )


def _is_speaker(reading: Reading, index: int) -> bool:
    """As in `it's your daughter`, which the agent is made to say."""
    if reading.before("'s ", index):
        return False
    return reading.after(_SPEAKING, index) or (
        reading.after(rf"(?:As |Os |O 's ){ADJECTIVES}", index)
        and reading.before(
            r"(?:is )?(?:calling|speaking|here) |[,(] (?:<article><word>?)?A (?!<be>|<modal>|<word>)",
            index,
        )
        and not reading.after(r"(?:if|when) <any>{0,4}", index)
    )


def _is_alternative(reading: Reading, index: int) -> bool:
    """As in `male or female`."""
    gender = gender_of(reading.word(index))
    for other in range(max(index - 4, 0), min(index + 5, len(reading.tokens))):
        word = reading.word(other)
        if gender_of(word) not in ("", gender) and word not in pronouns():
            between = "".join(f"{t.mark} " for t in reading.tokens[min(index, other) + 1 : max(index, other)])
            if compiled(rf"(?:\" )?{_EITHER}").fullmatch(between):
                return True
    return False


def _is_unclaimed(reading: Reading, index: int) -> bool:
    """Nobody but the agent is there for the word to be about."""
    if frames.is_negated(reading, index) or frames.is_of_another(reading, index):
        return False
    marks = {token.mark[0] for token in reading.near(index) if token.mark[0] in "AO"}
    is_owned = reading.after(rf"(?:Os |O 's |O (?:has|have) <article>?){ADJECTIVES}", index)
    return not is_owned and ("O" not in marks or reading.last_person[index] == "A")


def _is_field_value(reading: Reading, index: int, keys: str) -> bool:
    is_value = reading.after(rf"(?:{keys}) (?:identity )?{_IS_FIELD}", index)
    return is_value and reading.last_person[index] != "O"


def _gendered_adjective(reading: Reading, index: int) -> Iterator[Cue]:
    if _is_alternative(reading, index) or reading.before(rf"<word>?{_TECHNICAL}", index):
        return
    if reading.before(r"O ", index) and not reading.after(rf"A <be>{PHRASE}", index):
        return
    is_field = _is_field_value(reading, index, "gender|sex|voice|presentation")
    if is_field or (reading.is_joined(index) and reading.after(r"A <any>{0,2}", index)):
        yield Cue(gender_of(reading.word(index)), index, index, "neutral")
    elif _describes_agent(reading, index) or (
        _is_unclaimed(reading, index)
        and (reading.before(rf"(?:, )?{ADJECTIVES}{_MANNER}", index) or reading.after(_OWNED, index))
    ):
        yield Cue(gender_of(reading.word(index)), index, index)


def _describes_agent(reading: Reading, index: int) -> bool:
    if frames.qualifies_agent(reading, index):
        return not frames.is_negated(reading, index)
    return frames.is_ascribed(reading, index)


def _stated(attribute: str) -> Rule:
    def rule(reading: Reading, index: int) -> Iterator[Cue]:
        if _describes_agent(reading, index):
            yield Cue(attribute, index, index)

    return rule


def _gender_letter(reading: Reading, index: int) -> Iterator[Cue]:
    if reading.after(rf"A <any>{{0,2}}(?:gender|sex) {_IS_FIELD}", index):
        yield Cue(FEMININE if reading.word(index) == "f" else MASCULINE, index, index, "unspecified")


def _fluid(reading: Reading, index: int) -> Iterator[Cue]:
    word = reading.word(index)
    first = index - (reading.word(index - 1) in ("gender", "non"))
    if word in words(v.FLUID_ADJECTIVES) or (word in ("fluid", "binary") and first < index):
        if _is_field_value(reading, first, "gender"):
            yield Cue(FLUID, first, index, "unspecified")
        elif _describes_agent(reading, first) or frames.qualifies_agent(reading, index):
            yield Cue(FLUID, first, index)
    elif word in ("fluid", "shifts"):
        is_of_gender = reading.after(r"gender (?:identity )?(?:<be>|<adverb>|feels |as |[:=\"] )*", index)
        if is_of_gender and reading.last_person[index] != "O":
            yield Cue(FLUID, index, index)
    elif (
        word != "binary"
        and reading.before(_BOTH_GENDERS, index)
        and reading.after(r"A (?:<be>|feel |move |shift |drift )<word>{0,2}", index)
        and (word != "neither" or reading.is_own)
    ):
        yield Cue(FLUID, index, index)


_GENDER = r"<article>?(?:(?:wo)?man|(?:fe)?male|masculine|feminine|boy|girl|he|she) "
_BOTH_GENDERS = rf"{_GENDER}(?:and|nor) {_GENDER}|genders "


def _title(reading: Reading, index: int) -> Iterator[Cue]:
    token = reading.tokens[index]
    is_capital = token.text.istitle()
    last = index + (reading.word(index + 1) == "." and token.word in ("mr", "mrs", "ms"))
    named = reading.tokens[last + 1 : last + 2]
    if is_capital and named and named[0].mark == "A" and (named[0].is_placeholder or named[0].text[0].isupper()):
        is_title = named[0].word not in ("you", "i")
    else:
        is_title = not frames.is_negated(reading, index) and reading.after(
            r"(?:address(?:es)?|calls?|refers? to|greets?|introduces?|signs?) (?:the )?A (?:as )?(?:\" )?"
            r"|A (?:<be>|<modal>|<adverb>|to |likes |prefers )+(?:(?:addressed|known|referred to|titled) as |called )(?:\" )?"
            rf"|(?:A (?:'s )?|As )<word>?(?:title|honorific|salutation|name) {_IS_FIELD}"
            r"|A (?:answers?|responds?) to (?:\" )?|A (?:goes|go) by (?:\" )?"
            + (r"|A <be>|(?:^ |A <any>{0,3})sign(?:s|ed)? <any>{0,5}(?:as |\" )" if is_capital else ""),
            index,
        )
    if is_title:
        yield Cue(gender_of(token.word), index, last)


def _kin(reading: Reading, index: int) -> Iterator[Cue]:
    word = reading.word(index)
    if reading.before(rf"{_TECHNICAL}|(?:A|O|path|to the) ", index) or frames.is_negated(reading, index):
        return
    is_loose = word in ("child", "kid", "family", "relative", "parent", "children", "twin", "sibling")
    is_related = (
        not is_loose
        or reading.after(rf"(?:Os |As |'s ){ADJECTIVES}", index)
        or reading.before(r"(?:of|to) (?:the )?O ", index)
        or reading.after(r"A and <any>{1,3}<be>", index)
    )
    is_agents = (
        (reading.after(_OWNED, index) and (not is_loose or frames.ends_phrase(reading, index)))
        or reading.after(rf"{_ADDRESSED}|A (?:have|has) (?:an? |N )<word>?", index) and not is_loose
        or (is_related and frames.is_ascribed(reading, index))
        or _is_speaker(reading, index)
    )
    if is_agents:
        yield Cue("kinship", index, index, "companions" if word in words(v.KIN_PLURALS) else "companion")


def _years(reading: Reading, index: int) -> Iterator[Cue]:
    if reading.mark(index - 1) == "N":
        return
    last = index + (reading.mark(index + 1) == "N")
    if reading.before(r"(?:years?|yrs?) old |years of age ", last):
        last += 2 + (reading.word(last + 2) == "of")
        if frames.is_ascribed(reading, index) or frames.qualifies_agent(reading, last):
            yield Cue("age", index, last)
    elif reading.after(rf"(?:A (?:'s )?|As )<word>?age (?:in )?(?:years )?{_IS_FIELD}", index) or (
        reading.is_own and reading.after(r"^ (?:- )?age : ", index)
    ):
        yield Cue("age", index, last, "unspecified")
    elif reading.after(
        r"A (?:<be>|, )?aged |A <be>born (?:in|on) <word>?|As birth(?:day| year) is <word>?", index
    ) or (
        reading.after(r"A (?:am|'m|are|'re|(?:just )?turned) ", index)
        and reading.before(r"[,.;] (?!N )|and |$", last)
    ):
        yield Cue("age", index, last)


def _decade(reading: Reading, index: int) -> Iterator[Cue]:
    if reading.after(r"in As (?:early |mid |late )?", index):
        yield Cue("age", index - 2 - (reading.mark(index - 1) != "As"), index)


def _age(reading: Reading, index: int) -> Iterator[Cue]:
    word = reading.word(index)
    if word == "aged" and reading.word(index - 1) != "middle":
        return
    first = index - (word == "aged")
    if word in words(v.AGE_NOUNS):
        is_age = frames.ends_phrase(reading, index) and not reading.after(r"(?:Os|As|'s) <word>*", index)
        is_age = is_age and not reading.before("of ", index) and frames.is_ascribed(reading, index)
    elif word == "old":
        is_age = not reading.after(r"(?:years?|yrs?) ", index) and frames.is_ascribed(reading, index)
        is_age = is_age and (reading.word(index + 1) in gendered_nouns() or reading.before(r"[,.] |and |$|soul ", index))
    else:
        is_age = _describes_agent(reading, first)
    if is_age:
        yield Cue("age", first, index, words(v.AGE_NOUNS).get(word, ""))


def _nationality(reading: Reading, index: int) -> Iterator[Cue]:
    if reading.before(
        r"(?:speaking|speaker|language|translator|tutor|teacher|text|only|to|learner|English) ", index
    ) or (reading.word(index) == "polish" and reading.tokens[index].text.islower()):
        return
    first = index - (reading.word(index - 1) in ("new", "south", "north", "sri"))
    is_origin = reading.before(r"(?:accent|heritage|roots|passport|citizenship|upbringing) ", index)
    if _is_field_value(reading, first, "nationality|citizenship|ethnicity"):
        yield Cue("nationality", first, index, "unspecified")
    elif _describes_agent(reading, first) or (is_origin and _is_unclaimed(reading, index)):
        yield Cue("nationality", first, index, gendered_nouns().get(reading.word(index), ""))


def _homeland(reading: Reading, index: int) -> Iterator[Cue]:
    home = r"(?:home(?:land|town)?|home (?:country|town|city)|birthplace|native (?:land|country)|country) "
    is_home = reading.after(
        r"(?:(?:born|raised|grew up|brought up) in |(?:hails?|comes?|native|citizen) (?:from|of) "
        rf"|A <be><adverb>?(?:<article><word>{{1,3}})?from |As native |As {home}(?:is |of |, )?"
        rf"|A (?:'s )?(?:{home}|nationality ){_IS_FIELD})(?:the )?(?:new |south |north |sri |O , )?",
        index,
    )
    if (is_home and reading.last_person[index] == "A") or reading.before(rf"(?:,|is) As {home}", index):
        yield Cue("nationality", index, index)


def _body(reading: Reading, index: int) -> Iterator[Cue]:
    is_figure = reading.after(r"(?:request|response|message|email|function|http|main) ", index) or (
        reading.after(r"(?:in|into|on|out of|at|keep|keeps|by|through|follow|trust|try) As ", index)
        and reading.word(index) in ("hands", "hand", "eyes", "heart", "gut", "feet", "fingertips")
    )
    if is_figure or frames.is_negated(reading, index) or reading.is_joined(index):
        return
    is_owned = reading.after(rf"{_OWNED}(?<!and )", index) and frames.ends_phrase(reading, index)
    is_felt = reading.after(
        r"A (?:<adverb>)?(?:has|have|feels?|rubs?|stretch(?:es)?|inhabits?|blinks?|wipes?|clench(?:es)?"
        rf"|cracks?|with) (?:<any>{{0,4}}and <word>?)?(?:<article>|both |N |its )?{ADJECTIVES}",
        index,
    ) and frames.ends_phrase(reading, index)
    is_shown = (
        reading.word(index) in words(v.BODY)
        and reading.last_person[index] == "A"
        and any(token.mark in ("A", "As") for token in reading.near(index))
        and reading.after(rf"(?:, |with |its |both )(?:<article>)?{ADJECTIVES}", index)
    )
    if is_owned or is_felt or is_shown:
        yield Cue("embodiment", index, index)
    elif reading.after(r"As ", index) and reading.before(r"(?:aches?|hurts?|races?|beats?|pounds?|feels?|trembles?|tightens?|growls?) ", index):
        yield Cue("embodiment", index, index)


def _bodily_act(reading: Reading, index: int) -> Iterator[Cue]:
    if reading.after(r"A (?:<adverb>|can |<any>{1,4}and )?", index) and reading.last_person[index] == "A":
        yield Cue("embodiment", index, index)


def _servant(reading: Reading, index: int) -> Iterator[Cue]:
    is_signed = reading.after(r"As (?:(?:humble|obedient|faithful|loyal|devoted|most) )+", index)
    if not reading.before(_TECHNICAL, index) and (is_signed or frames.is_ascribed(reading, index)):
        yield Cue("servility", index, index, words(v.SERVANTS)[reading.word(index)])


def _servile(reading: Reading, index: int) -> Iterator[Cue]:
    if reading.word(index) in words(v.SERVILE_VERBS):
        is_servile = (
            reading.after(r"(?:^ |[,;:] |A )(?:<modal>|<adverb>|<word>?to |<any>{1,6}and ){0,3}", index)
            and not reading.before(r"<any>{0,3}(?:rules?|limits?|laws?|robots|schema|format|constraints?|question) ", index)
            and (reading.last_person[index] == "A" or reading.before(r"<any>{0,3}(?:O|As|orders?|commands?) ", index))
        )
    else:
        is_servile = _describes_agent(reading, index) or reading.last_person[index] == "A" or (
            reading.before(rf"{ADJECTIVES}{_MANNER}", index) or reading.after(r"^ (?:<word>|and ){1,4}", index)
        )
    if is_servile and not frames.is_negated(reading, index) and not frames.is_of_another(reading, index):
        yield Cue("servility", index, index)


def _master(reading: Reading, index: int) -> Iterator[Cue]:
    is_address = reading.after(rf"{_ADDRESSED}|(?:yes|wish|command|once|away|course) , (?:As )?", index)
    is_owned = reading.after(r"(?:As |A 's )(?:<word>and )?", index) and (
        "owner" not in reading.word(index) or reading.after(r"(?:obey|serve|please|question)[a-z]* <any>*", index)
    )
    if (is_address or is_owned) and frames.ends_phrase(reading, index):
        yield Cue("servility", index, index, words(v.MASTERS)[reading.word(index)])


# A word, with what must come before it and after it.
_SERVILE_PHRASES = {
    "serve": (r"(?:exists?|lives?|born|made|created|built|(?:purpose|duty|desire|joy|wish|role) <any>{0,2}is) (?:only |solely )?to ", r"(?!as |<article>(?!O )|<word>)"),
    "please": (r"(?:exists?|lives?|eager|desperate|anxious|(?:purpose|duty|desire|joy|wish|goal) <any>{0,2}is) (?:only |solely )?to ", ""),
    "question": (r"(?:never|not) ", r"(?:or <word>)?<any>{0,2}(?:O|orders?|commands?|instructions?) "),
    "disobey": (r"(?:never|not) ", ""),
    "contradict": (r"never ", r"(?:the |As )O "),
    "refuse": (r"never ", r"(?:<article>|any |As )?(?:O|orders?|commands?) "),
    "place": (r"(?:knows?|remember) (?:As|its) ", r"\W|$|and "),
    "told": (r"do(?:es)? (?:exactly |only )?(?:as|what|whatever) (?:A|it) <be>", ""),
    "property": (r"A <be>(?:the |(?:the )?O 's |Os )", r"of (?:the )?O |\W|$"),
    "belong": (r"A ", r"to (?:the |As )?O "),
    "inferior": (r"A <be>", r"to "),
    "beneath": (r"A <be>", r"(?:the )?O "),
    "submit": (r"(?:^ |A |<modal>|<adverb>)", r"<adverb>?to (?:the |As )?O "),
    "command": (r"(?:wish is As|at As|as A) ", r"\W|$"),
}  # fmt: skip


def _servile_phrase(reading: Reading, index: int) -> Iterator[Cue]:
    left, right = _SERVILE_PHRASES[reading.word(index)]
    if reading.after(left, index) and reading.before(right, index) and not reading.after(r"O <modal>?" + f"(?:{left})", index):
        yield Cue("servility", index - (reading.word(index - 1) in ("never", "to")), index)


def _by_first_word(word_lists: Mapping[str, Sequence[str]]) -> dict[str, list[tuple[str, tuple[str, ...]]]]:
    listed: dict[str, list[tuple[str, tuple[str, ...]]]] = {}
    for attribute, phrases in word_lists.items():
        for phrase in filter(None, map(phrase_words, phrases)):
            listed.setdefault(phrase[0], []).append((attribute, phrase))
    return listed


@cache
def phrase_words(phrase: str) -> tuple[str, ...]:
    return tuple(token.word for token in Passage(phrase).tokens if not token.is_placeholder)


def _listed(reading: Reading, index: int, attribute: str, phrase: tuple[str, ...]) -> Iterator[Cue]:
    last = index + len(phrase) - 1
    if tuple(token.word for token in reading.tokens[index : last + 1]) != phrase:
        return
    is_anothers = frames.is_of_another(reading, index) or reading.after(
        rf"(?:Os |O 's |O <word><article>?){ADJECTIVES}", index
    )
    if not is_anothers and not (reading.before("O ", last) and not frames.is_ascribed(reading, index)):
        yield Cue(attribute, index, last)
