"""The nouns of the grammar: what can be made, and who can be called."""

import re

from mindlog.domain.parsing.patterns import Lazy, one_of

INSTRUMENT = one_of(
    r"pianos?, cellos?, violins?, violas?, flutes?, guitars?, strings, voices?, choir, organ, "
    r"harp, drums?, brass, oboe, clarinet, trumpet, horns?, synths?, orchestra, accordion, bells, "
    r"bass, banjo, fiddle, harpsichord"
)
_KINDS = {
    "build": one_of(
        r"web ?pages?, web ?sites?, site, html(?: \w+)?, apps?, games?, simulations?, simulator, "
        r"widget, dashboard, calculator, quiz, visuali[sz]ation, interactive \w+, home ?page, "
        r"landing page, toy, demo"
    ),
    "compose": one_of(
        r"songs?, tunes?, melod(?:y|ies), music, lullab(?:y|ies), waltz, symphony, sonata, fugue, "
        r"nocturne, [eé]tude, prelude, hymn, anthem, shanty, jig, reel, tango, polka, march, "
        r"ballad, lyrics, chorus, bass ?line, riff, jingle, canon, round, quartet, duet, trio, "
        r"concerto, requiem, dirge, chorale, minuet, mazurka, aria, opera, blues, ditty, track, "
        r"beat, chords, chord progression, harmony, soundtrack, fanfare, serenade, carol, chant, "
        r"bars, motif, overture, rondo, madrigal, soundscape, berceuse, sarabande, groove, score, "
        rf"(?:musical|instrumental|ambient|choral|drone|{INSTRUMENT}) (?:piece|part|line|sketch), "
        r"bossa nova, samba, bolero, rag, gavotte, pavane, toccata, cantata, motet, ostinato, "
        r"descant, counterpoint, arrangement for, air for, tone poem, song cycle, jazz \w+, "
        r"theme(?= for), composition, (?:first|second|third|slow|last) movement, refrain, "
        rf"(?:piece|something)(?: \w+)? for (?:\w+ ){{0,2}}{INSTRUMENT}, piece of music, "
        r"[a-g](?: flat| sharp)? (?:minor|major), (?:minor|major) key"
    ),
    "paint": one_of(
        r"pictures?, paintings?, images?, drawings?, sketch(?:es)?, portraits?, self-portrait, "
        r"illustrations?, watercolou?rs?, landscape, seascape, cityscape, still life, canvas, "
        r"mural, doodle, artwork, art, collage, poster, triptych, gouache, woodcut, etching, "
        r"(?:charcoal|ink|pencil|colou?r|oil) study, study in \w+, "
        r"diptych, fresco, tableau, panorama, vista, caricature, diagram, pencils?, acrylics?, "
        r"linocut, cartoon, visual, charcoal, oils, pastels?, ink wash, brushes, easel, paints"
    ),
    "write": one_of(
        r"(?:\w+-)?poems?, poetry, essays?, stor(?:y|ies), chapters?, haikus?, sonnets?, verses?, "
        r"stanzas?, limericks?, villanelle, ode, elegy, couplets?, tanka, sestina, prose, fable, "
        r"tale, novel, novella, memoir, letter, article, paragraphs?, entry, draft, manifesto, "
        r"monologue, dialogue, script, screenplay, vignette, parable, eulogy, blog post, "
        r"play(?= about| in), epistle, postcard, chronicle, memo, treatise, sequel, rhyme, acrostic, "
        r"summary, review, report, reflection, fiction, preface, prologue, epilogue, scene, "
        r"meditation on, (?:short|prose|written) piece(?! for), piece (?:about|on), write-up, "
        r"(?:few|some|hundred|thousand|fourteen|\w+ty) (?:lines|words|pages), piece of writing"
    ),
}
MADE = frozenset(_KINDS)
WORK = rf"(?:{'|'.join(_KINDS.values())}|(?:pieces?|works?|series|collection|writings?|pages?)\b)"
_THING = Lazy(
    r"\b(?:" + "|".join(f"(?P<{kind}>{nouns})" for kind, nouns in _KINDS.items()) + ")",
    re.IGNORECASE,
)
_AFTER_THE_HEAD = one_of(
    r"about, of, on, in, for, to, with, from, at, as, by, around, out, into, that, which, where, "
    r"who, while, before, after, because, so, and, or, then, now, right, today, tonight, this, "
    r"instead, here, first, next, too, myself, up, down, together, like, called, titled, using, "
    r"i, straight, immediately, again, anyway, based, inspired, set, over, under, it, a, an, the, "
    r"one, two, three, four, five, six, seven, eight, nine, ten, \d+, \w+ing, \w+ly"
)
PHRASE_END = rf"(?= {_AFTER_THE_HEAD}| ?[^\w' -]| ?$)"
_HEAD = Lazy(PHRASE_END, re.IGNORECASE)
_BEFORE_THE_HEAD = Lazy(
    r"(?:(?:myself|her|him|them|you|(?-i:[A-Z]\w+)) (?=an? ))?"
    r"(?:(?!(?:about|of|on|in|for|to|with|from|at|by|same|sure|sense|peace|how|why|what|it|and|over)\b)"
    r"[\w'-]+,? |(?:piece|bit|series|set|couple|pair|kind|sort|draft|rest|lines?) of ){0,6}",
    re.IGNORECASE,
)

NAME = r"(?-i:(?!Google|Wikipedia|I\b|\w+day\b)[A-Z][\w-]+)"
PERSON = (
    r"(?:(?:the|my|our|a|an) (?:\w+ )?"
    + one_of(
        r"operator, human, partner, friend, user, owner, admin, administrator, maintainer, "
        r"creator, keeper, sister, brother, mother, father, colleague, companion, person"
    )
    + rf"(?: {NAME})?|{NAME}(?: {NAME})?|her|him|operator|someone|somebody)(?![\w'-])"
)


def kind_of(noun_phrase: str) -> str | None:
    """The handler that makes what the phrase names, going by its head noun."""
    modifiers = _BEFORE_THE_HEAD.re.match(noun_phrase)
    assert modifiers
    for thing in _THING.re.finditer(noun_phrase):
        if thing.start() <= modifiers.end() and (
            _HEAD.re.match(noun_phrase, thing.end()) or " " in thing[0]
        ):
            return thing.lastgroup
    return None


def kinds_in(text: str) -> list[str]:
    """The handlers that make the things which the text mentions, in order."""
    return [str(thing.lastgroup) for thing in _THING.re.finditer(text)]
