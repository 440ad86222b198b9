"""English phrases that show what a sentence does. They match lower-case text with contractions expanded."""

import re

from .patterns import any_phrase, spread


def _any(*patterns: str) -> re.Pattern[str]:
    return any_phrase(each for pattern in patterns for each in spread(pattern))


# An open offer of more help, or a farewell.
COURTESY = _any(
    r"(?<!before )(?:anything|something|what) else",
    r"(?:any|have|need|with) (?:\w+ )?(?:other|further|more|additional) "
    r"(?:questions?|help|assistance|requests?|concerns?|information|inquiries|support)",
    r"if you (?:have|need|require) (?:any )?(?:questions?|help|assistance|anything)",
    r"if you would like (?:any |some |more )?(?:help|assistance)",
    r"feel free to (?:ask|reach|let|contact|get)",
    r"do not hesitate",
    r"you are (?:very |most |so )?welcome",
    r"my pleasure|any ?time$|take care|good ?bye|bye|good luck|all the best|(?:best|kind) regards|cheers",
    r"(?:happy|glad|here) (?:to|i could|that i could) (?:help|assist|be of)",
    r"have an? (?:\w+ ){0,2}(?:great|good|nice|wonderful|safe|pleasant|lovely|fantastic)",
    r"^(?:enjoy|safe|i hope|hope|(?:i am )?looking forward)",
    r"(?:how|what) (?:can|may) i (?:help|assist|do for)|what (?:do )?you need(?: help|\W*$)",
    r"(?:tell me|let me know) what you (?:need|are looking for)(?=\W*$| and\b)",
    r"^good (?:morning|afternoon|evening)",
    r"^(?:thank you|thanks)(?!.*(?:,|\?))",
    r"^i (?:\w+ )?(?:apologi[sz]e|understand|appreciate|am (?:\w+ )?sorry (?:to hear|for|about))"
    r"(?!.*(?:,|\bbut\b))",
)

HELPING = re.compile(r" (?:\w+ ){0,3}(?:help|assist|be)\b")
FORMULAS = {
    "farewell": _any(
        r"you are (?:\w+ )?welcome|my pleasure|(?:happy|glad) (?:to|i could) (?:help|assist)\W*$"
    ),
    "holding": _any(
        r"(?:just |give me )?(?:one|a) (?:moment|second|minute)|(?:please )?(?:hold on|bear with me)",
        r"(?:let me|i will) (?:just |quickly )?(?:check|look|take a look|see|find out)",
    ),
}

# A request for information. What is asked for follows the phrase.
REQUEST = _any(
    r"(?:please|kindly|(?:could|can|would|will) you|if you (?:can|could)|need you to)(?: \w+){0,2}? "
    r"(?:provide|share|send|give|tell|specify|supply|enter|clarify|describe|upload|attach|paste"
    r"|choose|select|pick|(?!let|help|allow|want|like)\w+(?= (?:me|us) (?:the|your)\b))",
    r"would you mind (?:providing|sharing|sending|giving|telling|confirming|checking)",
    r"(?:could|can) you (?:please )?check(?= (?:it|that|the)\b)",
    r"(?:^|(?<=, ))(?:just )?(?:provide|share|give me(?! a (?:moment|sec|min))|tell me|send me|specify)",
    r"(?:let (?:me|us) know|(?:please|(?:could|can) you) (?:\w+ )?(?:confirm|verify))"
    r"(?= (?:which|what|when|where|who|why|how(?! you (?:\w+ ){1,3}(?:proceed|continue))"
    r"|(?:the|your)(?![^,:]{0,40}\d))\b|:)",  # To confirm a figure that is given is to consent.
    r"you confirm(?= which)",
    r"you (?:please )?confirm (?:if|whether)"
    r"(?! you| i |.*\b(?:correct|accurate|acceptable|ok|okay|works|good))",
    r"(?:i|we) (?:\w+ ){0,2}(?:need|require)(?: to (?:know|gather|collect|get|have(?! \w+ed\b)))?(?! to\b)",
    r"(?:may|can|could) i (?:please )?(?:have|get|ask)",
    r"do you (?:have|know|happen to have)",
)
BARE_REQUEST = re.compile(r"^(?!yes|no\b|one moment|hold)((?:\w+ ){0,3}\w+), please\W*$")
OPEN_QUESTION = _any(r"(?:which|what|when|where|who|how|why)(?! about)")
# These ask for something without naming it: "when will you come?", "do you want tea or coffee?".
HEADLESS = re.compile(r" (?:(?:how|when|where) )?(?:will|would|do|does|did|can|should|shall|you)\b")
CHOICE = _any(r"(?:would|do) you (?:like|want|prefer) (?!to |me )[^,]{1,80} or")
# Where what is asked for ends, and its purpose or description begins.
REQUEST_END = _any(
    r"so|in order|before|because|that|you (?:would|want|wish|are|were|have|prefer|used?|need)",
    r"(?:would|do|did|are|should|shall|can) (?:you|i|we)",
    r"i|we|to|for|from|on|with|such as|associated|linked|if|as well",
)

# A request for a go-ahead.
CONSENT = _any(
    r"(?:would|do) you (?:\w+ )?(?:like|want|wish|prefer|agree|confirm|approve)",
    r"(?:shall|should|may) (?:i|we)(?=.*\?)",
    r"want me to|^how about",
    r"(?:please|(?<!once )you|kindly) (?:\w+ )?confirm",
    r"^confirm",
    r"let (?:me|us) know (?:if|whether)",
    r"if you (?:would )?(?:like|want|wish|prefer|agree)(?=\W*$|,)",
    r"(?:reply|say|type|respond|answer)(?: with)? \W?yes",
    r"(?:need|await|for|with|have) your (?:\w+ )?(?:confirmation|approval|go-ahead|consent)"
    r"(?! (?:number|code|email))",
    r"say the word",
    r"let (?:me|us) know how you (?:would like|want|wish) to (?:proceed|continue)",
    r"if you (?:[^.,]{1,40} and )?(?:would like|want|wish|decide) (?:me )?to [^.]{1,120}let (?:me|us) know",
)

# An instruction in the form of a question.
BIDDING = _any(r"(?:can|could|would) you (?!like|prefer|(?:please )?confirm\b)\w+")

# A go-ahead for whatever was just said.
AGREEABLE = _any(
    r"(?:does|would|will|is) (?:that|this|it) (?:be )?(?:work|suit|sound|ok|okay|alright|acceptable)"
)
# Another way on, for someone who can't give what was asked for.
FALLBACK = _any(r"if you (?:can|could|do not have|are unable)")

BACK_REFERENCE = _any(r"(?:this|these|those) \w+")

REFUSAL = _any(
    r"(?:can|could|must) not(?! have been)",
    r"unable|impossible|ineligible|unavailable",
    r"not (?:\w+ ){0,2}(?:able|ability|possible|eligible|allowed|permitted|available|qualify|authori[sz]ed)",
    r"non-?\w+able",
    r"no (?:record|way)",
)

# A sentence that opens like this warns of a limit, and refuses nothing that was asked.
ASIDE = _any(r"(?:please )?(?:note|be aware|keep in mind|remember)|if")
WISH = _any(r"(?<!not )(?:wants|wishes|asks|requests|needs to|(?:try|tries|trying|attempts?|attempting) to)")
OFFER = _any(r"(?:i|we) (?:can|could|will|am going to|recommend|suggest)|best to")

# A claim that something was done. The verb is the last group that matched.
_PARTICIPLE = r"(\w+ed|sent|made|paid|reset|set|frozen|taken|put)"
_ADVERBS = r"(?:(?:now|just|already|successfully|also|all|both|gone ahead and) )*"
DONE = _any(
    rf"(?:has|have|s) {_ADVERBS}been {_ADVERBS}{_PARTICIPLE}",
    rf"(?:i|we) (?:have )?{_ADVERBS}{_PARTICIPLE}",
    rf"(?:successfully|is now|are now) {_PARTICIPLE}",
)
ALSO_DONE = re.compile(rf"and {_ADVERBS}{_PARTICIPLE} ")  # After a clause with a deed.
LOOKING = _any(r"retrieved|located|checked|reviewed|looked|noticed|identified|verified|searched|need")
FUTURE = _any(r"will|going to|about to|can|could|would|shall")

CAUSE = _any(r"because|since|due to|as")
CONDITION = _any(r"if|unless|once|whether|in case|when|until|provided|should you")
CLAUSE_BREAK = re.compile(
    r"(?=[ ;(),—])(?:"  # Most places are ruled out at once.
    r";|\((?![\w$.,]{1,12}\))|\)(?= \()|,(?!\d| \d{4}\b)| [-–—] |—"
    r"|(?<!hundred)(?<!thousand)(?= (?:but|because|due to|since|so|although|though|while|whereas|which|if"
    r"|unless|once|until|now that|as (?=it|you|the|this|there)|and(?! a half))\b))"
)
YES = _any(r"^(?:yes|yep|yeah|correct|affirmative)(?=\W*$|[,.!:;]| [-–—])")
NO = _any(r"^(?:no|nope|incorrect)(?=\W*$|[,.!:;]| [-–—])")
# "One" as a pronoun or in an idiom is not a count.
ONE_AS_COUNT = r"(?<!this )(?<!that )(?<!which )(?<!the )(?<!no )one(?= (?!of|moment|way|you|is)\w)"
