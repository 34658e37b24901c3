"""The English wording that tells one kind of question from another."""

import re

from scrubjay.text import keywords

VIDEO = (
    r"(?:the|this|that) (?:whole |entire )?"
    r"(?:video|clip|film|movie|recording|footage|stream|talk|lecture|reel|episode|meeting)"
)
SAYING = (
    r"(?:say|says|said|saying|mention(?:s|ed|ing)?|spoken|(?:speaks?|spoke) (?:of|about)"
    r"|talk(?:s|ed|ing)? about|discuss(?:es|ed|ing)?|announc(?:es|ed|ing)|explain(?:s|ed|ing)?"
    r"|(?:brings?|brought|comes?) up|refer(?:s|red|ring)? to|hears?|heard|utter(?:s|ed)|tells? us"
    r"|(?:remark|comment|line|sentence|joke|announcement)s? (?:about|on))"
)
AUXILIARY = r"(?:is|are|was|were|do|does|did|can|has|have)"
QUOTED = re.compile(r"""(?<!\w)["“'‘](.+)["”'’](?!\w)""")


def cue(*phrases: str) -> re.Pattern[str]:
    """Matches any of the phrases, as whole words, in any case."""
    return re.compile(rf"(?<!\w)(?:{'|'.join(phrases)})(?!\w)", re.IGNORECASE)


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


# A question made only of these asks what is there, and gives nothing to search for.
ABOUT_SEEING = vocabulary(
    """show shows shown showing see sees seen saw seeing screen onscreen happen happens happened
    happening scene scenes shot shots video clip picture image frame visible look looking looked
    going comes come came next appear appears appeared appearing displayed display footage camera
    describe describes best tell watching watch view playing plays played segment thing things
    following option options right immediately directly exactly moment point time feed stream
    depicted depict depicts pictured cut cuts occur occurs occurring take takes taking place please
    viewer viewers get presented film recording featured part first last ends starts ago"""
)
ABOUT_HEARING = vocabulary(
    """say says said saying speak speaks spoken speaker narrator presenter lecturer talk talks
    talked talking mention mentioned discussed discussing hear heard words voice sentence"""
)
ABOUT_ORDER = vocabulary("order sequence earlier later events chronological correct put arrange")
ABOUT_ANYTHING = vocabulary(
    """anything something event events activity behaviour behavior object item kind sort type
    contain contains surveillance security yes moment night day"""
)


def names_nothing(text: str, also: frozenset[str] = frozenset()) -> bool:
    return not set(keywords(text)) - ABOUT_SEEING - ABOUT_HEARING - also


WHOLE = cue(
    r"summar\w+",
    "gist",
    "genre",
    r"overview of " + VIDEO,
    r"(?:main|overall|central) (?:topic|theme|subject|idea|content|message|setting|background)",
    r"(?:kind|type|sort) of video",
    rf"{VIDEO} (?:\w+ )?about",
    r"(?:the|these) (?:video|recording|lecture|meeting|talk)s about",
    r"(?:key|main) (?:points|takeaways|topics)|recap",
)
UNUSUAL = cue(
    "unusual|strange|suspicious|unexpected|odd",
    r"anomal\w+|abnormal\w*|irregular\w*",
    "out of (?:place|the ordinary)|stands? out|not belong",
)
ABSENT = cue(
    "never|nowhere|absent|left out|except",
    f"missing from {VIDEO}",
    r"(?:not|\w+n't|cannot)(?: \w+){0,3} (?:appears?|found|shown?|seen?|present|occur|happen"
    r"|featured?|mention(?:ed)?|included?|visible|depicted|discuss(?:ed)?|part of|in (?:the|this))",
)
PRESENT = cue(rf"^which (?:one )?of (?:these|the following)(?: \w+)? (?:{AUXILIARY}|appears?)")
TIMES = cue(
    r"how many (?:\w+ )?(?:times|occasions|instances|occurrences|scenes|shots)",
    "how often",
    r"(?:number|count) of (?:\w+ )?(?:times|occurrences|instances)",
)
LISTING = re.compile(
    r"(?:please |(?:can|could) you )?(?:(?:list|enumerate)(?: out)?(?: all| every| each)?"
    r"|(?:name|(?:give|tell|show) me|find|what (?:are|were)) (?:all|every|each)"
    r"|(?:give me|make) a list of(?: all| every)?)(?: of)?(?: the)? (?P<kind>.+)"
    rf"|(?:what|which) (?P<told>(?:\w+ ){{0,2}}(?:\w+s|people)) (?:are|were) (?:{SAYING}|named|listed)"
    rf"(?: in {VIDEO})?\W*$",
    re.IGNORECASE,
)
HOW_MANY = cue("how many")
IN_ALL = cue(
    "in all|in total|altogether|all together|overall|different|distinct|throughout",
    "over the (?:whole|course)",
)
ORDER = cue(
    "in (?:what|which) (?:order|sequence)|order of|chronological",
    r"(?:comes?|came|appear(?:s|ed)?|happen(?:s|ed)?|shown|seen|mentioned)"
    r" (?:first|last|earlier|later|earliest|latest)",
)
WHEN = cue(rf"^when {AUXILIARY}", r"^(?:at )?(?:what|which) (?:time|point|moment|timestamp)")
MOTION = cue(
    "direction|which way|mov(?:e|es|ing)|clockwise|faster|slower|speed(?:s|ing) up",
    "towards or away|(?:grow|shrink|ris|fall)(?:s|es|ing)? or",
)
_OF_SEVERAL = r"(?= (?:seen?|shown|appear\w*|\w+ (?:to|that|who|shown|seen))\b)"
LAST = cue(
    "(?:the )?(?:last|final|latest|most recent) (?:time|appearance)",
    f"(?:the )?(?:last|final){_OF_SEVERAL}",
    "most recently",
)
FIRST = cue("(?:the )?first (?:time|appearance)", f"(?:the )?first{_OF_SEVERAL}", "earliest")

SHOWING = cue(
    "(?:(?:is|are|was|were|be) )?(?:appears?|appeared|shown|seen|visible|occurs?)",
    "(?:on|in) (?:the )?screen|(?:do|did|can) (?:we|you) see",
    "(?:action )?scenes?(?: of| featuring)?",
)
FRAMING = cue(f"(?:in |throughout |of |during )?{VIDEO}", "(?:is|are) there")
SAID = cue(SAYING)
SEEN = cue(
    r"colou?rs?|shape|pattern|wear\w*|worn|dressed|gesture|animal",
    r"holding|holds?|doing|batch|standing|look\w*",
    "left|right|behind|beside|background|foreground",
    "picture|frame|camera|scene|visible|seen?|shown",
)
TOLD = cue(
    "^why|^how much",
    SAYING,
    "according to|narrator|cost|price|password|code|reason|claims?|argues?|recommends?",
)
ATTRIBUTION = cue(
    "^according to [^,]+,",
    r"according to (?:the )?\w+",
    r"(?:does|did|do) (?:the \w+|he|she|they) (?:say|claim|state|mention|explain)(?: that)?"
    r"(?= \w+ \w)(?! about)",
    f"in {VIDEO}",
)
ASKING = cue(
    r"^(?:(?:at|from|in|on|to) )?(?:what|which|who|whose|where|when|why|how)(?: many| much| often)?"
    r"(?: (?:colou?r|kind|type|sort|time|point|direction|way)s?(?: of)?)?"
    rf"(?:'s| {AUXILIARY})?(?: (?:we|you|i) (?:see|saw))?",
    f"^{AUXILIARY}(?: there)?",
    "^(?:describe|show me|find)",
)

PLACE = cue(
    r"(?:in front of|in|on|at|under|inside|near|by) (?:the|a|an) (?:[\w-]+ ){0,3}?[\w-]+"
    r"(?=$|,| (?:in|on|at|that|who|with|of)\b)"
)
ACTING = cue(
    r"(?!(?:doing|wearing|thing|building|ceiling|morning|evening|during)\b)\w{2,}ing"
    r"(?: (?:a|an|the|his|her|their) [\w-]+)?"
)
PAST = cue(r"was|were|did|had|has|have|earlier|so far|ever|^who \w+ed|appeared|happened")
POINTING = cue("this|these|he|she|they|i|am", r"(?:is|are) .*\w+ing", "(?:about|going) to")
