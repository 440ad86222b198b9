"""English words. Only base forms are needed, except among function words and irregular verbs."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _rows(text: str) -> list[list[str]]:
    return [row.split() for row in text.split(";")]


FUNCTION_WORDS = _words("""
    a an the this that these those i me my mine myself we us our ours you your yours yourself he him his she
    her hers it its itself they them their theirs there here who whom whose which what when where why how am
    is are was were be been being do does did doing done have has had having will would shall should can
    could may might must of in on at to for from with by as into onto about through via per within upon up
    down out off over under between among across along around toward towards against during until till and
    or but so if then than because since though although while whether unless once also too very just only
    even still yet already now again any some each every all both either such other another own same more
    most much many few several one ones something anything everything someone anyone please however
    therefore thus hence otherwise less fewer least instead regarding according due etc ok okay oh well yes
    back away ahead else like s eg ie
""")

# Words that carry no commitment of their own: framing, courtesy and verbs that lean on their object.
LIGHT_WORDS = _words("""
    able ability absolutely actually additionally afraid alright apologize apology appear appreciate ask
    assist assistance associate base based believe certainly come complete concern confirm confirmation
    continue correct course current currently data definitely detail exist existing feel find finalize
    follow following further get give glad go good great happy hello help hi hope immediately indeed
    indicate info information initiate inquiry just kindly know let list locate look made make mean mention
    moment necessary need note offer option overview particular perfect place possible prefer proceed
    process provide pull put question quick ready really recap relate request require retrieve review right
    say see seem share show simply sorry specific specify state successful successfully summary sure take
    tell thank thing think try understand unfortunately use want way wish action additional answer result
    below above handle matter case
""")

NEGATORS = _words("""
    not no never none nothing neither nor non unable impossible ineligible unavailable nobody nowhere
""")

# Words that can say what another wording says with "not".
IMPLIED_NEGATIVES = _words("""
    without unfortunately afraid sorry regret lack miss fail failure insufficient short deny decline refuse
    reject block bar ban prohibit forbid prevent exclude waive free lose expire exceed outside beyond only
    avoid stop skip empty zero absent invalid false incorrect wrong broken sold closed down offline final
    restrict except rather instead past late too out off pending still yet trouble problem limit maximum
    minimum issue error
""")

IRREGULAR = {
    form: base
    for base, *forms in _rows("""
        pay paid payment; send sent; buy bought; sell sold; take took taken; give gave given;
        get got gotten; go went gone goes; make made; find found; keep kept; leave left; lose lost;
        hold held; tell told; say said; see saw seen; choose chose chosen; write wrote written; run ran;
        fly flew flown; come came; begin began begun; break broke broken; bring brought; build built;
        spend spent; meet met; win won; freeze froze frozen; rise rose risen; fall fell fallen;
        know knew known; think thought; show shown; withdraw withdrew withdrawn; forbid forbidden;
        person people; child children; drive drove driven; deliver delivery; fail failure; depart departure;
        insure insurance; allow allowance; deny denial; differ difference different; eligible eligibility;
        available availability; modify modification; verify verification; cheap cheaper cheapest;
        low lower lowest; high higher highest; big bigger biggest; early earlier earliest;
        late later latest; fast faster fastest quicker quickest; slow slower slowest;
        small smaller smallest; large larger largest; long longer longest; short shorter shortest;
        member membership; subscribe subscription; expire expiry; part partly partial partially; id ids
    """)
    for form in forms
}

# The first word of a row stands for the others.
SYNONYMS = _rows("""
    change modify alter adjust amend update edit revise switch replace swap rename;
    remove delete drop erase discard purge wipe; add append attach insert include;
    cancel terminate void revoke discontinue; book reserve reservation schedule arrange appointment;
    reschedule rebook postpone; buy purchase; refund reimburse repay; charge bill debit deduct;
    price cost fee fare rate amount total sum overall combine altogether; cheap inexpensive affordable;
    send dispatch ship mail forward issue; arrive reach land; deliver delivery; depart leave;
    start begin launch commence; end finish conclude; stop halt pause suspend;
    keep stay remain retain preserve; choose select pick; recommend suggest advise propose;
    transfer connect escalate hand handover route redirect; contact call;
    agent representative colleague staff operator; customer client user caller; account profile;
    id identifier number code reference; allow permit entitle eligible qualify authorize;
    approve accept grant; deny decline refuse reject; prohibit forbid ban bar;
    verify check validate inspect examine investigate; fix repair resolve solve;
    problem fault error bug defect trouble; broken damage faulty defective crack; fail crash;
    restart reboot; enable activate; disable deactivate; increase raise rise grow boost;
    decrease reduce lower fall shrink; big large huge; small little tiny; fast rapid; late delay overdue;
    miss lose absent; reason cause why; rule policy regulation guideline; limit cap maximum max quota;
    minimum min; item product article goods; package parcel shipment; trip journey travel; doctor physician;
    medicine medication drug; phone telephone mobile; create generate open file submit;
    message notify notification alert inform; reply respond response; wrong incorrect mistaken;
    enough sufficient; duplicate twice double; shop store; car vehicle; photo picture image; buy order;
    compensate compensation goodwill; direct nonstop; earlier previous prior former; original initial;
    receive obtain; class tier category; movie film; job task; error exception; wait hold; near nearby;
    date day; safe secure; urgent emergency; expire lapse; revert rollback undo; deploy release
""")

# Each row is one choice, and a slash parts its options.
OPPOSITES = [
    [option.split() for option in " ".join(row).split("/")]
    for row in _rows("""
        charge owe / refund; add / remove; approve / deny; allow / prohibit; increase / decrease; buy / sell;
        enable / disable; lock / unlock; upgrade / downgrade; before / after; true / false; pass / fail;
        positive / negative / neutral; high / medium / low; cheap / expensive; early punctual / late;
        first / second / third / last; minimum / limit; deposit / withdraw; start / stop;
        keep / cancel remove; valid / invalid; safe / unsafe dangerous; win / lose; import / export;
        inbound / outbound; public / private; north / south / east / west; ascend / descend; online / offline;
        install / uninstall; subscribe / unsubscribe; include / exclude; big / small; fast / slow;
        long / short; morning / afternoon / evening; agree / disagree; full / part; mandatory / optional;
        active / inactive; guilty / innocent; profit / loss; hot / cold; permanent / temporary;
        daily / weekly / monthly / annual yearly; bronze / silver / gold / platinum; basic / premium;
        red / green / blue / yellow / black / white; email / sms / phone / fax; cash / card / cheque;
        refund / voucher coupon / exchange; cancel / upgrade / renew extend; cheap / fast; succeed / fail;
        domestic / international; adult / child / infant
    """)
]

# Swapping one of these for the other, and nothing else, changes what a sentence says.
OPPOSED_FUNCTION_WORDS = {
    frozenset(pair)
    for pair in _rows("""
        on off; up down; in out; more less; more fewer; most least; over under; above below; to from;
        must may; all some; all one; both one; all only; both only; each all; with without; within after
    """)
}

NEGATING_PREFIXES = ("un", "in", "im", "ir", "il", "dis", "non")

FILLERS = _words("a an the that please just also now")

# An open offer of more help, a greeting or a farewell, in lower case with contractions expanded.
COURTESY = (
    r"\b(?:(?:anything|something) else|(?:other|further|more|additional|any) (?:questions?|help|assistance)"
    r"|feel free|do not hesitate|you are (?:\w+ )?welcome|my pleasure|take care|good ?bye|have an? (?:\w+ )?"
    r"(?:great|good|nice|wonderful|safe)|(?:happy|glad) (?:to|i could) (?:help|assist)|how (?:can|may) i)\b"
    r"|^(?:enjoy|safe|i hope|thank you|thanks|i apologi[sz]e|i understand)\b(?!.*[,?])"
)

CONTRACTIONS = {
    "can't": "can not",
    "cannot": "can not",
    "won't": "will not",
    "shan't": "shall not",
    "let's": "let us",
    "n't": " not",
    "'ll": " will",
    "'ve": " have",
    "'re": " are",
    "'m": " am",
    "'d": " would",
    "'s": " s",
}

# Phrases that would be misread word by word, with what they mean.
PARAPHRASES = {
    r"hours? and(?= \d+ min)": "hours",
    r"half an hour": "30 minutes",
    r"(?<=\d )in the morning": "am",
    r"(?<=\d )in the (?:afternoon|evening)": "pm",
    r"(?:go|goes|going|gone|went) up": "increase",
    r"(?:go|goes|going|gone|went) down|drop(?:s|ped)?(?= (?:by|to|from) \W?\d)": "decrease",
    r"not(?= (?:\S+ ){1,3}until (?:\w+ )?\d)": "",
    r"how much": "price",
    r"when(?= (?:did|do|does|will|was|is)\b)": "date",
    r"e-?mail address": "email",
    r"out of stock|sold out": "not available",
    r"no longer": "not",
    r"free of charge|at no (?:extra |additional )?(?:cost|charge)": "free",
    r"no problem|no worries|not a problem|do not worry|do not forget to|not only|whether or not|or not": "",
}

# "One" as a pronoun or in an idiom is not a count.
ONE_AS_COUNT = r"(?<!this )(?<!that )(?<!which )(?<!the )(?<!no )one(?= (?!of|moment|way|you|is)\w)"
_UNITS = "zero one two three four five six seven eight nine ten eleven twelve"
_TEENS = "thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
SMALL_NUMBERS = {word: value for value, word in enumerate(f"{_UNITS} {_TEENS}".split())}
SMALL_NUMBERS |= {word: 10 * tens for tens, word in enumerate(_TENS.split(), start=2)}
SCALES = {"hundred": 100, "thousand": 10**3, "k": 10**3, "million": 10**6, "billion": 10**9}
