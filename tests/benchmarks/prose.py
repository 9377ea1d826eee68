"""Made-up prose: the same for the same seed, with a vocabulary that has a long tail."""

from itertools import accumulate, product
from random import Random

THOUGHT_BYTES = 340

_COMMON = (
    "river silence map window habit question pattern harbour clock garden shadow letter bridge "
    "rhythm doubt threshold lantern archive tide orchard echo margin compass winter thread mirror "
    "stone recipe staircase rumour glacier alphabet market promise engine feather border kettle"
)
_SYLLABLES = "bar cel dor fen gal hol ker lum mar nov pel quin ros sil tam ul ven wick yar zel"
_NOUNS = [*_COMMON.split(), *map("".join, product(_SYLLABLES.split(), repeat=3))]
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(_NOUNS) + 1)))
_QUALITIES = "quiet uneven borrowed stubborn narrow patient brittle distant plain crowded slow odd"
_VERBS = "hides outlasts resembles interrupts carries measures softens divides follows unsettles"
_SENTENCES = (
    "I keep noticing how the {q} {a} {v} the {b}.",
    "Perhaps every {a} {v} some {q} {b}, and the {c} only shows it.",
    "What would a {a} be without its {q} {b}?",
    "Earlier the {a} seemed {q}, but now I suspect that it {v} the {b}.",
    "There is something {q} in the way a {a} {v} a {b}.",
    "I doubt that the {a} {v} the {b}; the {c} is too {q} for that.",
    "Between the {a} and the {b} lies a {q} kind of {c}.",
    "I care more for the {q} {a} than for any {b}.",
    "If the {a} {v} the {b}, then my idea of the {c} was {q}.",
    "A {q} {a}, a {b}, then the {c} again.",
)
_INTENTS = (
    "I want to write a poem about the {q} {a}.",
    "I'll write a short essay on the {a} and the {b}.",
    "I want to remember that the {a} {v} the {b}.",
)
_INTENT_SHARE = 0.08


def sentence(chance, forms=_SENTENCES):
    a, b, c = chance.choices(_NOUNS, cum_weights=_ZIPF, k=3)
    quality, verb = chance.choice(_QUALITIES.split()), chance.choice(_VERBS.split())
    return chance.choice(forms).format(a=a, b=b, c=c, q=quality, v=verb)


def paragraph(chance, length):
    sentences = [sentence(chance)]
    while sum(map(len, sentences)) + len(sentences) < length - 30:
        sentences.append(sentence(chance))
    return " ".join(sentences)


def thought(turn):
    chance = Random(turn)
    if chance.random() < _INTENT_SHARE:
        return f"{paragraph(chance, THOUGHT_BYTES - 50)} {sentence(chance, _INTENTS)}"
    return paragraph(chance, THOUGHT_BYTES)
