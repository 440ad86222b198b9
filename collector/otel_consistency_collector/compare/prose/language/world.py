"""Calendars, currencies and units, and the little that is known of languages other than English."""

MONTHS = {
    name: number
    for number, names in enumerate(
        (
            "january jan enero janvier januar janeiro gennaio",
            "february feb febrero février februar fevereiro febbraio",
            "march mar marzo mars märz março",
            "april apr abril avril aprile",
            "may mayo mai maio maggio",
            "june jun junio juin juni junho giugno",
            "july jul julio juillet juli julho luglio",
            "august aug agosto août",
            "september sep sept septiembre septembre setembro settembre",
            "october oct octubre octobre oktober outubro ottobre",
            "november nov noviembre novembre novembro",
            "december dec diciembre décembre dezember dezembro dicembre",
        ),
        start=1,
    )
    for name in names.split()
}
DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
RELATIVE_DAYS = ("today", "tomorrow", "yesterday")
CLOCK_WORDS = {"noon": "12:00", "midday": "12:00", "midnight": "00:00"}
SCALES = {"百": 100, "千": 10**3, "万": 10**4, "萬": 10**4, "億": 10**8, "亿": 10**8}

CURRENCIES = {
    spelling: spellings.split()[0]
    for spellings in (
        "$ usd us$ dollar dollars bucks dólares",
        "€ eur euro euros",
        "£ gbp pound pounds",
        "¥ jpy yen cny yuan 円 元",
        "₹ inr rupee rupees",
        "₽ rub руб рублей",
        "chf",
        "cad",
        "aud",
    )
    for spelling in spellings.split()
}

# A spelling's base unit, and how many of those it holds.
UNITS = {
    spelling: (base, size)
    for base, sizes in {
        "%": {"% percent": 1},
        "ms": {
            "ms millisecond": 1,
            "s sec second": 1000,
            "min minute": 60_000,
            "h hr hour": 3_600_000,
            "day": 86_400_000,
            "week": 604_800_000,
        },
        "month": {"month": 1, "year yr": 12},
        "mcg": {"mcg microgram": 1, "mg milligram": 10**3, "g gram": 10**6, "kg kilo kilogram": 10**9},
        "lb": {"lb": 1},
        "ml": {"ml millilitre milliliter": 1, "l litre liter": 1000},
        "mm": {"mm": 1, "cm": 10, "metre meter": 10**3, "km kilometre kilometer": 10**6},
        "mile": {"mi mile": 1},
        "kb": {"kb kilobyte": 1, "mb megabyte": 10**3, "gb gigabyte": 10**6, "tb terabyte": 10**9},
    }.items()
    for spellings, size in sizes.items()
    for spelling in spellings.split()
}

# Spanish, French, German, Portuguese, Italian, Dutch, Polish, Turkish, Russian, Arabic and Hindi.
_NEGATORS = """
    no nunca ningún ninguna imposible pas jamais aucun aucune impossible non nicht kein keine keinen nie nein
    não nenhum niet geen nee değil hayır не нет нельзя невозможно لا لن لم ليس नहीं
"""
NEGATORS = frozenset(_NEGATORS.split())
# Chinese, Japanese and Korean, where negation is part of a longer run of letters.
NEGATING_MARKS = r"无法|無法|不(?![过過客错錯])|没|沒|未能|(?<!すみ)(?<!ござい)ません|かねます|ない|않|없|못"

# These mark a request that has no question mark.
ASKING = (
    r"\b(?:please|let (?:me|us) know|i (?:\w+ )?need|if you (?:would )?like|could you|por favor|bitte)\b"
    r"|veuillez|s'il vous plaît|per favore|пожалуйста|请|請|ください|か。?$"
)
# How a speaker says that they can't or won't.
DECLINING = (
    r"\b(?:(?:i|we) (?:\w+ ){0,2}(?:can not|will not|unable|not (?:\w+ )?(?:able|going|allowed)|decline)"
    r"|not something|no puedo|ne peux pas|(?:kann|darf) (?:\w+ ){0,6}nicht|não posso|non posso|не могу)\b"
    r"|できません|かねます|无法|無法|不能|수 없"
)

_FUNCTION_WORDS = """
    el la los las un una de del al que y en es su sus se por para con lo le ha sido está usted puede puedo
    les des du une et est été vous votre vos je nous ne pour avec sur dans au aux ce cette sera avez il
    der die das den dem ein eine einen und ist sind wird wurde werden sie ihr ihre ihren ihnen ich wir zu von
    mit für auf im bitte habe haben kann können um uma da dos seu sua foi você com em di che è stato suo
    per het een van uw ik и в на с по ваш ваша вы я мы что был была будет
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())
