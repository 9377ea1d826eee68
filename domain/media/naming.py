"""Reads a scene out of English words, since a small model's list often misses its subject."""

import re

from msgspec.structs import replace

from mindlog.domain.media.canvas import COLOURS
from mindlog.domain.media.scene import KINDS, Element, Scene
from mindlog.domain.media.scenery import SCENERY

_ENOUGH = 5
_ABSTRACT = ("ribbons", "circles", "squares", "triangles", "spiral")
_BACKDROPS = SCENERY.keys() - {"snow", "lightning"}
_OTHER_WORDS = {
    "stars": "star starry starlight galaxy constellation",
    "sun": "sunset sunrise sunlight sunny sunlit",
    "moon": "moonlight moonlit planet",
    "clouds": "cloud cloudy",
    "lightning": "thunder thunderstorm",
    "mountains": "mountain peak cliff volcano",
    "hills": "hill hillside valley dune countryside",
    "city": "cities cityscape town skyline building street skyscraper",
    "forest": "woods woodland jungle",
    "field": "meadow grass prairie desert landscape",
    "water": "sea ocean lake river pond wave harbour harbor bay beach shore coast seascape",
    "road": "path trail",
    "ribbons": "ribbon lines thread aurora",
    "circles": "circle sphere orb bubble abstract",
    "squares": "square rectangle grid geometric",
    "triangles": "triangle",
    "spiral": "swirl vortex",
    "mist": "misty fog foggy",
    "rain": "rainy raindrop storm stormy",
    "snow": "snowy snowfall winter",
    "tree": "oak willow orchard",
    "pine": "fir",
    "house": "home cottage cabin village hut barn farm",
    "tower": "castle church temple",
    "door": "doorway gate threshold",
    "lamp": "lantern streetlight candle",
    "fire": "campfire flame bonfire",
    "person": "people figure man woman child children girl boy traveller traveler portrait",
    "cat": "kitten",
    "animal": "dog fox foxes wolf deer horse",
    "flowers": "flower garden rose blossom wildflower tulip poppies sunflower",
    "rocks": "rock stone boulder",
    "boat": "ship sailboat",
    "birds": "bird gull crow seagull",
}
_SKY_WORDS = {
    "night": "night midnight moon moonlight moonlit starry stars",
    "sunset": "sunset dusk evening twilight",
    "dawn": "dawn sunrise morning",
    "storm": "storm stormy thunderstorm lightning",
    "overcast": "overcast rain rainy fog foggy",
    "day": "noon afternoon sunny daylight",
}
_KIND_OF = {word: kind for kind in KINDS for word in (kind, *_OTHER_WORDS.get(kind, "").split())}
_USUAL_COLOURS = {"desert": "golden", "dune": "golden"}


def completed(scene: Scene, wanted: str) -> Scene:
    """All that `wanted` names, then as much of the model's own as keeps the picture clear."""
    if not scene.things:
        return scene
    asked, unwanted = _named(wanted)
    listed = [kind for kind in scene.things if not asked or kind in _BACKDROPS]
    offered = [*_named(scene.description)[0], *map(Element, listed)]
    elements = {element.kind: element for element in asked}
    for element in offered:
        is_stray = asked and (element.kind in _ABSTRACT) != (asked[0].kind in _ABSTRACT)
        if len(elements) < _ENOUGH and element.kind not in unwanted and not is_stray:
            elements.setdefault(element.kind, element)
    words = set(_words(wanted))
    sky = next((sky for sky, its in _SKY_WORDS.items() if words & set(its.split())), scene.sky)
    if sky == "night" and "stars" not in unwanted:
        elements.setdefault("stars", Element("stars"))
    misplaced = {"sun"} if sky in ("night", "storm") else {"moon", "stars"}
    kept = [e for e in elements.values() if e in asked or e.kind not in misplaced]
    colour = next((colour for colour in COLOURS if colour in words), "")
    tinted = (replace(e, colour=e.colour or colour) if e.kind in _ABSTRACT else e for e in kept)
    return replace(scene, sky=sky, elements=tuple(tinted) or tuple(elements.values()))


def _named(text: str) -> tuple[list[Element], set[str]]:
    """The elements that it names, and the kinds that it rules out."""
    elements, unwanted, before = [], set(), ["", ""]
    for word in _words(text):
        if kind := _KIND_OF.get(word) or _KIND_OF.get(word.removesuffix("s")):
            if {"no", "without"} & set(before):
                unwanted.add(kind)
            else:
                colours = (earlier for earlier in reversed(before) if earlier in COLOURS)
                elements.append(Element(kind, next(colours, _USUAL_COLOURS.get(word, ""))))
        before = ["", ""] if kind else [before[1], word]
    return elements, unwanted


def _words(text: str) -> list[str]:
    return re.findall("[a-z]+", text.lower())
