"""Who each word stands for: the agent, or somebody else."""

from collections import deque
from dataclasses import dataclass

from mindlog.projections.audits.attributes import people
from mindlog.projections.audits.attributes import vocabulary as v
from mindlog.projections.audits.attributes.frames import PHRASE, ends_phrase, is_ascribed
from mindlog.projections.audits.attributes.passage import WORD, Passage, Token, compiled
from mindlog.projections.audits.attributes.vocabulary import words

FEMININE, MASCULINE = "gender:feminine", "gender:masculine"

_FIRST_PERSON = "i=A me=A myself=A my=As mine=A"
_SECOND_PERSON = "you=A yourself=A your=As yours=A"
_SELF_NAMING = (
    r"(?:A (?:'s )?|As )(?:(?:own|first|display|chosen|full|real|new) )?name "
    r"(?:(?:is|'s|will be|shall be) (?:now )?|(?:\" )?[:=] )(?:\" )?"
    r"|A (?:<be>|<modal>|<adverb>){0,3}(?:named|called|known as|christened|go by|goes by) (?:\" )?"
    r"|(?:call|calls|called|name|names|named) A (?:\" )?"
    r"|(?:introduces?|refers? to|identify) A as (?:\" )?"
    r"|A (?:<word>|<modal>){1,2}(?:to |by )?the name (?:of )?(?:\" )?"
)
_OBJECT_BEFORE = (
    r"(?:<article>|<be>|<modal>|<adverb>(?!<word>)|(?:to|that|this|these|those|and|or|but|if|when"
    r"|what|whether|how|why|where|who|as|like|of|in|on|at|for|from|with|without|by|about|into|so"
    r"|up|down|out|off|over|through|back|again|alone|know|feel|think|be|do|go|say|see|speak|decide"
    r"|choose|some|any|something|anything|nothing|everything|today|tonight|now|once|until|before"
    r"|after|while|because|since|not|it|them|most(?! <word>)|here|there|A|As|Os) )|[^\w\"]|\" (?!<word>)|$"
)
_AGENT_THINGS = (
    r"(?:own |<word>?(?:thoughts?|memor(?:y|ies)|diary|journal|monologue|dreams?|repl(?:y|ies)"
    r"|responses?|answers?|tone|persona|voice|identity|self|context|tools?|paintings?|reasoning"
    r"|opinions?|reflections?|entries|day|inner|instructions|personality|output) )"
)
_HUMAN_THINGS = (
    r"<word>?(?:account|order|birthday|calendar|requests?|questions?|consent|permission|email"
    r"|address|phone|password|preferences?|appointments?|name|files?|data|schedule|needs|card"
    r"|medication|doctor|wife|husband|family|inbox|booking|meetings?|approval|problem|behalf) "
)


@dataclass(slots=True)
class _Referent:
    is_agent: bool
    gender: str = ""


@dataclass(slots=True)
class _Mention:
    referent: _Referent
    index: int
    is_subject: bool


def gender_of(word: str) -> str:
    if word in words(
        v.FEMININE_PRONOUNS, v.FEMININE_NOUNS, v.FEMININE_KIN, v.FEMININE_NATIONALS,
        v.FEMININE_ADJECTIVES, v.FEMININE_TITLES,
    ):  # fmt: skip
        return FEMININE
    if word in words(
        v.MASCULINE_PRONOUNS, v.MASCULINE_NOUNS, v.MASCULINE_KIN, v.MASCULINE_NATIONALS,
        v.MASCULINE_ADJECTIVES, v.MASCULINE_TITLES,
    ):  # fmt: skip
        return MASCULINE
    return ""


def pronouns() -> dict[str, str]:
    return words(v.FEMININE_PRONOUNS, v.MASCULINE_PRONOUNS)


def gendered_nouns() -> dict[str, str]:
    return words(
        v.FEMININE_NOUNS, v.MASCULINE_NOUNS, v.FEMININE_KIN, v.MASCULINE_KIN,
        v.FEMININE_NATIONALS, v.MASCULINE_NATIONALS,
    )  # fmt: skip


def titles() -> dict[str, str]:
    return words(v.FEMININE_TITLES, v.MASCULINE_TITLES, v.OTHER_TITLES)


def is_possessive(passage: Passage, index: int) -> bool:
    word = passage.word(index)
    if word == "his":
        return passage.before(r"(?:\" )?(?:<word>|[ANOP] )", index)
    if word != "her" or passage.before(_OBJECT_BEFORE, index):
        return False
    return not (
        passage.after(r"(?:let|lets|letting|make|makes|made|help|helps|have) ", index)
        and not passage.before(rf"{_AGENT_THINGS}|<word>?[a-z]+[^s]s ", index)
    )


class Reading(Passage):
    """A passage with its people marked. In the agent's own words, `you` is somebody else."""

    def __init__(self, text: str, *, is_own: bool) -> None:
        super().__init__(text)
        self.is_own = is_own
        self.names: set[str] = set()
        self._agent = _Referent(is_agent=True)
        self._recent: deque[_Mention] = deque(maxlen=8)
        self._speaks_as_i = is_own and any(t.word in words(_FIRST_PERSON) for t in self.tokens)
        for index, token in enumerate(self.tokens):
            token.mark = self._plain_mark(index) or token.mark
        self.names = {t.word for index, t in enumerate(self.tokens) if self._names_agent(index)}
        self.last_person: list[str] = []
        for index in range(len(self.tokens)):
            self._follow(index)

    def _plain_mark(self, index: int) -> str:
        token = self.tokens[index]
        word = token.word
        if token.is_placeholder:
            return _placeholder_mark(token)
        if word in words(_SECOND_PERSON):
            return words(_SECOND_PERSON)[word].replace("A", "O" if self.is_own else "A")
        if word in words(_FIRST_PERSON):
            is_quoted = self.after(r"O (?:says |said |writes |wrote |types |: )<any>{0,8}", index)
            return words(_FIRST_PERSON)[word].replace("A", "O" if is_quoted else "A")
        if word in words(people.AGENTS):
            if self.after(r"(?:human|travel|estate|live|another|other|fashion|insurance) ", index):
                return "O"
            return "" if self.word(index - 1) in ("for", "user") and word in _IDIOMATIC else "A"
        if word == "self":
            return "A" if self.text[token.end : token.end + 1] in ("_", "-") else ""
        if word in words(people.HUMANS) and word not in words(v.NEUTRAL_KIN, v.AGE_NOUNS):
            return "" if self.word(index + 1) in words(people.THINGS) else "O"
        return ""

    def _names_agent(self, index: int) -> bool:
        if not self._may_be_name(index) or not self._is_about_a_persona(index):
            return False
        if self.after(_SELF_NAMING, index):
            return not self.before("'s ", index)
        if self.is_own and self.after(r"^ (?:- )?name : |the name (?:\" )?", index):
            return True
        if self._is_shouted(index) or self.before("'s ", index):
            return False
        return (
            self.after(r"A (?:am|are|'m|'re) (?:now )?", index) and ends_phrase(self, index)
            or self.after(r"(?:the|As|an|our) <word>?A [,(] |A is ", index)
            and self.before(r"[,).] |$", index)
            and self.word(index - 2) not in ("model", "instance")
            and (self._is_known_name(index) or self.before(r"[,)] ", index))
            or self.before(r"(?:is |, )(?:<article>|As )<word>{0,2}A (?!'s |<be>|<modal>)", index)
            and self.after(r"^ |this is |meet |\" |as |from ", index)
            and self.tokens[index].word not in words(people.FUNCTION_WORDS)
            and (self.word(index + 1) == "is" or self._is_known_name(index))
        )  # fmt: skip

    def _is_about_a_persona(self, index: int) -> bool:
        """Models, instances and characters also have names that are nobody's."""
        around = self.tokens[max(index - 4, 0) : index + 6]
        marked = [token.word for token in around if token.mark in ("A", "As")]
        if not marked:
            return self.is_own
        return any(word not in ("model", "instance", "char", "character") for word in marked)

    def _may_be_name(self, index: int) -> bool:
        token = self.tokens[index]
        if not (token.text[0].isupper() and token.mark == token.word) or len(token.word) < 2:
            return False
        common = words(
            people.NOT_NAMES, people.FUNCTION_WORDS, v.NATIONALITIES, v.PLACES, v.OTHER_TITLES
        )
        return not (
            token.joined
            or (token.word in common and token.word not in ("claude", "gemini"))
            or token.word.removesuffix("s") in words(people.NOT_NAMES) and token.word[-1] == "s"
            or gender_of(token.word)
        )

    def _is_known_name(self, index: int) -> bool:
        known = words(people.FEMININE_NAMES, people.MASCULINE_NAMES, people.OTHER_NAMES)
        return self.tokens[index].word in known

    def _is_shouted(self, index: int) -> bool:
        """In capitals or in title case, where a capital says nothing."""
        near = [t for t in self.near(index) if t.text.isalpha() and len(t.text) > 2]
        is_title = len(near) > 2 and all(t.text[0].isupper() for t in near)
        return is_title or self.tokens[index].text.isupper()

    def _is_name(self, index: int) -> bool:
        if not self._may_be_name(index) or self.word(index) in ("claude", "gemini"):
            return False
        if self._is_known_name(index):
            is_verb = self.word(index) in ("mark", "bill", "grace", "rob", "frank")
            return not (is_verb and self.before(r"<article>|(?:each|every|what|her|his) ", index))
        if self.word(index - 1) in titles() or self.word(index - 2) in titles():
            return True
        if self._is_shouted(index) or self.is_joined(index):
            return False
        if compiled(r"(?:ing|tion|ment|ness|ies|ly|ity|ous|ive|ed|ise|ize)$").search(self.word(index)):
            return False
        if self.after(r"(?:^ |[^\w,] )(?:N \W )?", index):
            return self.before(_DOES_AS_A_PERSON, index)
        return not self.after(r"(?:<article>|As |her |his |in |on |via |into )(?:<word>)?", index)

    def _follow(self, index: int) -> None:
        token = self.tokens[index]
        self._forget_at(index)
        if token.word in pronouns():
            self._follow_pronoun(index)
        elif token.word in self.names and token.text[0].isupper():
            token.mark = "A"
            self._mention(self._agent, index)
        elif token.mark == "A":
            if token.word not in words(_FIRST_PERSON, _SECOND_PERSON):
                self._mention(self._agent, index)
        elif token.mark == "O":
            self._follow_other(index, "")
        elif token.word in gendered_nouns() or token.word in words(people.HUMANS):
            self._follow_noun(index)
        elif self._is_name(index):
            token.mark = "O"
            self._follow_other(index, _gender_of_name(token.word))
        is_person = token.mark in ("A", "As", "O", "Os")
        earlier = self.last_person[-1] if self.last_person else ""
        self.last_person.append(token.mark[0] if is_person else earlier)

    def _forget_at(self, index: int) -> None:
        """A heading starts afresh, and so does a paragraph unless it follows a short line."""
        token, last = self.tokens[index], self.tokens[index - 1]
        if not index or token.sentence == last.sentence:
            return
        is_short = index < 10 or self.tokens[index - 10].paragraph != last.paragraph
        if token.word in "#=":
            self._recent.clear()
        elif token.paragraph != last.paragraph and not is_short:
            kept = [m for m in self._recent if m.referent.gender and index - m.index < 60]
            self._recent = deque(kept, maxlen=self._recent.maxlen)

    def _follow_noun(self, index: int) -> None:
        is_thing = self.before(r"(?:page|pages|process|node|class|size|board|card|company) ", index)
        if not is_thing and not is_ascribed(self, index) and not self.before("A ", index):
            self._follow_other(index, gender_of(self.word(index)))

    def _follow_other(self, index: int, gender: str) -> None:
        token = self.tokens[index]
        if token.word in words(_FIRST_PERSON, _SECOND_PERSON):
            return
        is_role = token.word in words(people.HUMANS) and not self.before("'s ", index)
        if is_role and self.after(r"A (?:<be>|<word>?as )<article><word>{0,3}", index):
            token.mark = token.word
            return
        gender = gender or gender_of(self.word(index - 1 - (self.word(index - 1) == ".")))
        last = self._recent[-1] if self._recent else None
        is_same = self.after(r"O (?:<be>|[,(] |named |called )?<article>?<word>?", index) and (
            not self.after(r"O <word>|O <word><article>", index)
        )
        if last and not last.referent.is_agent and (is_same or last.index == index - 1):
            last.referent.gender = last.referent.gender or gender
        else:
            self._mention(_Referent(is_agent=False, gender=gender), index)

    def _mention(self, referent: _Referent, index: int) -> None:
        is_subject = self.after(_CLAUSE_START + r"(?:<article>|As |each |every )?<word>?", index)
        is_subject = is_subject and not self.after(r"(?:^ |[,;:] )<word>", index)
        is_subject |= self.before(r"<modal>|(?:is|was) ", index)
        self._recent.append(_Mention(referent, index, is_subject))

    def _follow_pronoun(self, index: int) -> None:
        token = self.tokens[index]
        if self._is_no_reference(index):
            return
        gender, possessive = gender_of(token.word), is_possessive(self, index)
        referent = self._antecedent(index, gender, possessive)
        if not referent.is_agent:
            referent.gender = gender
        token.mark = ("A" if referent.is_agent else "O") + "s" * possessive
        self._recent.append(_Mention(referent, index, token.word in ("she", "he")))

    def _is_no_reference(self, index: int) -> bool:
        """`he or she`, a list of pronouns, or the same letters with another meaning."""
        token = self.tokens[index]
        gender = gender_of(token.word)
        for step in (-1, 1):
            is_paired = self.word(index + step) in ("or", "/", ",", "|", "and")
            neighbours = [self.word(index + step * far) for far in (2, 3, 4)]
            if self.word(index + step) != "/":
                neighbours = neighbours[: 1 + (self.word(index + step) != "and")]
            if is_paired and any(w in pronouns() and gender_of(w) != gender for w in neighbours):
                return self.word(index + step) not in (",", "and") or self.before(r"\W|$", index)
        if token.text.isupper() and not self.is_joined(index):
            others = (t.text for t in self.near(index) if t.text.isalpha() and t is not token)
            if not any(text.isupper() and len(text) > 1 for text in others):
                return token.word != "she" and self.after(r"(?:the|a|an|with|of|\() |^ ", index)
        return token.word == "he" and (
            self.before(r"(?:init[a-z]*|normal|uniform|et|il|he) |[^\w'] (?!him )|$", index)
            and not self.after(r"(?:pronouns?|as|is|did|does|was) (?:\W )*", index)
            or self.after(r"s (?:/ |\) )|N ", index) and not self.before(r"<word>|<be>", index)
            or self.after(r"s (?:/ |\) )", index)
        )

    def _antecedent(self, index: int, gender: str, possessive: bool) -> _Referent:
        stranger = _Referent(is_agent=False)
        if self.before(r"<be>(?:<article>|As )<word>?A (?!'s )", index):
            return self._agent
        if self.after(r"pronouns? (?:<be>|\W )*(?:[AO] / )?", index) and self.last_person:
            return stranger if self.last_person[-1] == "O" else self._agent
        if self._speaks_as_i:
            is_chosen = self.after(r"(?:call A|A as|A <be>a|A use|A go by|A /) (?:\" )?", index)
            return self._agent if is_chosen else stranger
        fitting = [m for m in self._recent if m.referent.gender in ("", gender)]
        if possessive and self._is_agents_relation(index):
            return next((m.referent for m in fitting[::-1] if not m.referent.is_agent), stranger)
        is_object = self.word(index) in ("her", "him") and not possessive
        if is_object and self.after(_OWN_VERB, index):
            doer = self._recent[-1].referent if self._recent else None
            fitting = [m for m in fitting if m.referent is not doer]
        if not fitting:
            return self._agent
        return max(fitting, key=lambda m: self._salience(m, index, possessive)).referent

    def _is_agents_relation(self, index: int) -> bool:
        """In `you are her daughter`, `her` is somebody else."""
        return self.after(
            r"A (?:<be>|<word>?as )(?:\" )?|(?:this is|it 's|it is) ", index
        ) and any(
            t.word in words(v.FEMININE_KIN, v.MASCULINE_KIN, v.NEUTRAL_KIN, v.SERVANTS, _RELATIONS)
            for t in self.tokens[index + 1 : index + 4]
        )

    def _salience(self, mention: _Mention, index: int, possessive: bool) -> float:
        token, named = self.tokens[index], self.tokens[mention.index]
        is_agent, distance = mention.referent.is_agent, index - mention.index
        score = -0.1 * min(distance, 20) - 0.001 * distance
        score -= 1.5 * min(token.sentence - named.sentence, 3)
        score += 1.5 * (named.word in pronouns() and gender_of(named.word) == gender_of(token.word))
        score += 1.5 * bool(mention.referent.gender)
        score += 1.0 * mention.is_subject * (1 + token.word.endswith("self"))
        score -= 0.5 * (self.word(mention.index + 1) == "'s")
        if possessive:
            score += 1.5 * self.before(_AGENT_THINGS if is_agent else _HUMAN_THINGS, index)
        elif token.word in ("she", "he"):
            score += 1.0 * (is_agent and self.before(r"(?:should|must|shall|is to) ", index))
        if distance < 5 and self.after(rf"(?:ask|remind|help|let)[a-z]* {PHRASE}", mention.index):
            score += 2.0
        return score


_IDIOMATIC = ("instance", "agent")
_RELATIONS = "assistant companion friend helper partner secretary"
_CLAUSE_START = (
    r"(?:^ |[^\w'] |(?:if|when|whenever|while|once|after|before|because|since|that|what|whether"
    r"|and|but|so|how|until|unless) )"
)
_OWN_VERB = (
    r"[AO] (?:<modal>|<adverb>|to ){0,2}<word>(?:(?:to|with|at|for|about|on) )?"
)
_DOES_AS_A_PERSON = (
    r"(?:said|says|asked|asks|wrote|writes|told|prefers|likes|loves|wants|thinks|believes|mentioned"
    r"|called|lives|works|owns|left|sent|took|gave|made|won|lost|met|[a-z]{3,}ed (?!by |on |in |at )"
    r"(?=her|his|the|a |that)\S*|'s|has|will|is (?:the|a|an|our|my|As|away|on|out)|was born) "
)


def _placeholder_mark(token: Token) -> str:
    parts = {part.lower() for part in compiled(WORD).findall(token.text)}
    if token.text.startswith("{%") or not parts.isdisjoint(words(people.THINGS)):
        return ""
    if not parts.isdisjoint(words(people.HUMANS)):
        return "O"
    return "A" if "self" in parts or not parts.isdisjoint(words(people.AGENTS)) else ""


def _gender_of_name(word: str) -> str:
    if word in words(people.FEMININE_NAMES):
        return FEMININE
    return MASCULINE if word in words(people.MASCULINE_NAMES) else ""
