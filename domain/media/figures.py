"""Things that stand, float or fly in a picture. Each is drawn about 100 high, on the origin."""

from msgspec import Struct

from mindlog.domain.media.canvas import GLOW, Canvas, disc, filled

_OWN, _SHADOW, _HALO = "own", "shadow", "url(#halo)"
_WOOD, _PALE, _LEAF, _FLAME = "#54402f", "#f3eee0", "#3d7a49", "#ee7b30"


class Figure(Struct, frozen=True):
    """`layers` are paths with their colours. `y` is where it usually is, and `size` in percent."""

    colour: str
    size: int
    layers: tuple[tuple[str, str], ...]
    y: int = 725
    count: int = 1


_CROWN = disc(0, -76, 25) + disc(-22, -58, 20) + disc(22, -57, 21) + disc(0, -50, 18)
_PINE = "M0-104l16 32h-8l17 30h-10l18 30h-66l18-30h-10l17-30h-8z"
_PETALS = "".join(disc(x, y, 11) for x, y in ((0, -98), (14, -88), (9, -72), (-9, -72), (-14, -88)))

FIGURES = {
    "tree": Figure("#44874c", 300, (
        ("M-8 1q5-14 4-50h8q-1 36 4 50z", _WOOD), (_CROWN, _OWN),
        ("M-42-58a20 20 0 0 0 28 19a18 18 0 0 0 25 2a21 21 0 0 0 32-20q-38 22-85-1z", _SHADOW),
    )),
    "pine": Figure("#2c644b", 260, (
        ("M-3 1v-14h6v14z", _WOOD), (_PINE, _OWN),
        ("M0-104l16 32h-8l17 30h-10l18 30h-33z", _SHADOW),
    ), count=2),
    "house": Figure("#e6d3b1", 190, (
        ("M20-92h10v30h-10z", _WOOD), ("M-45 1v-52h90v52z", _OWN), ("M-45-50h90v7h-90z", _SHADOW),
        ("M-54-49l22-34h64l22 34z", "#a04a38"), ("M-8 1v-32h16v32z", _WOOD),
        ("M-35-34h16v17h-16zM19-34h16v17h-16z", GLOW),
    )),
    "tower": Figure("#aaa49a", 300, (
        ("M-42 1v-52h6v5h6v-5h6v5h8v-38h32v38h8v-5h6v5h6v-5h6v52z", _OWN),
        ("M7 1v-86h9v86z", _SHADOW), ("M-21-84l21-30l21 30z", "#8f4238"),
        ("M-7 1v-15a7 7 0 0 1 14 0v15z", _WOOD), ("M-3-62v-10a3 3 0 0 1 6 0v10z", GLOW),
    )),
    "lighthouse": Figure("#c2453c", 390, (
        ("M0-90l-150-18v34zM0-90l150-18v34z", _HALO), ("M-15 1l6-83h18l6 83z", _PALE),
        ("M-14-14l1-16h26l1 16zM-12-46l1-16h22l1 16zM-10-96l10-10l10 10z", _OWN),
        ("M6 1l-2-83h5l6 83z", _SHADOW), ("M-12-81v-3h24v3z", _WOOD), ("M-7-84v-12h14v12z", GLOW),
    )),
    "bridge": Figure("#a39480", 260, (
        ("M-100 2v-30q100-36 200 0v30h-14a22 22 0 0 0-44 0h-10a32 32 0 0 0-64 0h-10"
         "a22 22 0 0 0-44 0z", _OWN), ("M-100-28q100-36 200 0v-5q-100-36-200 0z", _WOOD),
    ), y=660),
    "door": Figure("#b8574a", 260, (
        ("M-29 1v-74a29 29 0 0 1 58 0v74z", _WOOD), ("M-24 1v-74a24 24 0 0 1 48 0v74z", GLOW),
        ("M-24 1h48l40 26h-90z", GLOW + "44"), ("M-24 1v-74q3-17 22-20v103z", _OWN),
    )),
    "lamp": Figure("#33343d", 240, (
        (disc(0, -86, 46), _HALO),
        ("M-5 1l3-12v-67h4v67l3 12zM-11-94l11-9l11 9z", _OWN), ("M-5-78l-3-16h16l-3 16z", GLOW),
    )),
    "fire": Figure(_WOOD, 120, (
        (disc(0, -35, 120), _HALO),
        ("M-38 4l74-16l2 9l-74 14zM38 4l-74-16l-2 9l74 14z", _OWN),
        ("M0-4c-44 0-30-44-16-58q0 14 6 16q-4-30 14-52c0 34 62 90-4 94z", _FLAME),
        ("M0-6c-22 0-12-26 1-42c4 16 24 40-1 42z", GLOW),
    )),
    "person": Figure("#39405c", 140, (
        (disc(0, -90, 9) + "M-8 1v-32h7v32zM1 1v-32h7v32z", "#2b2830"),
        ("M-15-26l3-44q12-18 24 0l3 44z", _OWN),
    )),
    "cat": Figure("#3a3640", 120, (
        ("M-22 1q-8-36 10-56q-12-10-6-24l-1-17l13 10h12l13-10l-1 17q6 14-6 24q16 18 12 48"
         "q20-2 14-30q6-6 9 1q5 37-27 37z", _OWN), (disc(-7, -72, 2) + disc(7, -72, 2), GLOW),
    )),
    "animal": Figure("#a9683c", 130, (
        ("M-38 1l-1-42q-14-2-19-20q12 9 24 7h52l10-18l2-16l9 12l21 12l-2 6l-16 2l-9 26l-2 31h-6"
         "l-4-28h-44l-8 14l-1 14z", _OWN),
    )),
    "flowers": Figure("#e8718d", 70, (
        ("M-2 0v-80h4v80zM0-20q4-24 26-26q-2 22-26 26z", _LEAF), (_PETALS, _OWN),
        (disc(0, -84, 7), GLOW),
    ), y=765, count=14),
    "rocks": Figure("#8a8a8c", 90, (
        ("M-60 2l12-36l34-20l38 12l26 44z", _OWN), ("M-14-54l38 12l26 44h-48z", _SHADOW),
    ), y=755, count=3),
    "boat": Figure("#8c4632", 190, (
        ("M-44 2h88l-14 9h-60z", _SHADOW), ("M-1-10v-92h2v92z", _WOOD),
        ("M3-100q34 38 38 80h-38zM-3-86l-32 66h32z", _PALE), ("M-48-15h98l-16 17h-68z", _OWN),
    ), y=590),
    "fish": Figure("#f09a4a", 60, (
        ("M50 0q-40-40-80-5l-22-17v44l22-17q40 35 80-5z", _OWN), (disc(30, -4, 3), _WOOD),
    ), y=600, count=4),
    "birds": Figure("#2c3040", 55, (
        ("M0 0q-20-30-52-16q30-2 52 26q22-28 52-26q-32-14-52 16z", _OWN),
    ), y=240, count=6),
}  # fmt: skip


def drawing(canvas: Canvas, figure: Figure, colour: str, haze: int = 0) -> str:
    """What glows is not dimmed by the dusk."""

    def paint(layer: str) -> str:
        if layer == _SHADOW:
            return canvas.light.shade + "38"
        if layer.startswith((GLOW, _HALO, _FLAME)):
            return layer
        return canvas.lit(colour if layer == _OWN else layer, haze)

    return "".join(filled(path, paint(layer)) for path, layer in figure.layers)
