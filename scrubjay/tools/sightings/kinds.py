"""The things that come and go, as the tracking model names them."""

PEOPLE = frozenset({"person"})
VEHICLES = frozenset({"car", "truck", "bus", "motorcycle", "bicycle", "train", "boat", "airplane"})
ANIMALS = frozenset({"dog", "cat", "bird", "horse", "sheep", "cow", "bear"})
# Its word is taken for these. From an odd angle it finds boats and planes in anything.
KNOWN = PEOPLE | ANIMALS | (VEHICLES - {"train", "boat", "airplane"})

# It has no names for these, so they are told by their crops.
WILDLIFE = frozenset({"fox", "deer", "squirrel", "rabbit", "raccoon", "rat"})
THING = "thing"
SCENERY = ("shadow", "bush", "empty road", "bare floor", "wall", "table", "door", "clock", "lamp")

COLOURS = ("white", "black", "grey", "red", "blue", "green", "yellow", "orange", "brown", "pink")
SORTS = (
    ("man", "woman"),
    ("child", "grown-up"),
    ("car", "suv", "van", "pickup truck", "truck", "bus"),
)
