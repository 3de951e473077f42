"""The words by which a question is understood, in English, Spanish and Italian, and some in other languages."""

import re


def _words(*alternatives: str) -> re.Pattern[str]:
    """Each must start a word. A line may break at any space."""
    return re.compile(rf"(?<!\w)(?:{'|'.join(alternatives)})".replace(" ", r"\s"), re.I | re.S)


# Headings
POINT = r"(?:points?|pts?|marks?|puntos?|ptos?|punti|pontos?|punkte?|pkt|punt(?:en)?)\b\.?"
LABEL = (
    r"(?:question|exercise|problem[ae]?|task|part|pregunta|ejercicio|tarea|apartado|esercizio|domanda|quesito|parte"
    r"|exercice|aufgabe|exerc[ií]cio|quest[aã]o|opgave|q)"
)
MODEL_ANSWER = re.compile(
    r"^[\s>]*[*_#]* *(?:model |sample )?"
    r"(?:answer|solution|respuesta|soluci[oó]n|risposta|soluzione|r[eé]ponse|antwort|l[oö]sung|resposta)[*_]* ?[:.]",
    re.I | re.M,
)

# What is asked for
HANDED_OUT = _words(
    r"(given|provided|helpers?|set-?up|do not (edit|change)|don't (edit|change))\b",
    r"(dad[oa]s?|proporcionad\w+|auxiliar\w*|no (l[oa] )?(modifiques|cambies))\b",
    r"(fornit\w|ausiliari\w|non modificare)\b",
)
STORING = r"store|save|assign|keep|guard[ae]|almacena|asigna|salva|memorizza|assegna|stocke|enregistre|speicher"
STORED = _words(STORING, "call (it|them)", r"set `\w+` to", r"ll[aá]mal[oa]", r"chiamal[oa]")
DRAWN_ON = r"\b(each|every|cada|ogni|over|from|given)\b[^,`]*`{}`"  # a name whose values are taken as known
KEEPING = _words(STORING, "stor|sav|set|record|hold|guard|salv|memori|conserv|almacen|armazen")
ATTRIBUTE = _words("att?ribut", r"fields?\b|campos?\b|camp[oi]\b")
ORDERED = re.compile(  # a sentence that tells the student to make something
    rf"(?:^|[.:;,*?!] +|\n| (?=(?:and|y|e) (?:{STORING})))(?:and |y |e )?(?:then |now )?"
    rf"(?:{STORING}|compute|calculate|set|put|make|create|build|find|plot|draw"
    r"|calcul[ae]|crea|construye|dibuja|representa|calcola|costruisci|disegna|traccia)\b",
    re.I,
)
EXPLAINING = (
    "where",
    "let",
    "each",
    "every",
    "using",
    "given",
    "donde",
    "cada",
    "usando",
    "dove",
    "ogni",
    "où",
    "onde",
)
RETURNS = _words("return|devuel|retorna|restitu|ritorna|renvo|zurück")
AT_THE_START = _words(r"init|__init__|start|begin|at first|construct|creat|new\b|inici|empieza|comienza|inizi|costrutt")
IN_PLACE = _words(r"in[- ]place\b(?! of)|in situ|sul posto")
UNCHANGED = _words(
    r"(not|don't|never|without) (be )?(chang|modif|mutat|alter|overwrit)|unchanged|untouched|unmodified",
    r"no \w+ (may|should|must|can) (chang|modif|mutat|alter|overwrit)",
    r"(must|should) (stay|remain|be left) (as (it|they) (is|was|are|were)|intact)\b",
    r"(must|should) (still )?(hold|keep|have) (the(ir)? )?(same |original )?values",
    r"(no|sin|non|senza) (\w+ )?(modifi|cambi|alter)|intact[oa]|invariat",
)
COPY = _words(r"cop(y|ies|ia|ie)\b|kopie|c[oó]pia\b")
INPUTS = _words(
    r"(inputs?|arguments?|original\w*|entradas?|argumentos?|argoment[oi])\b",
    r"(is|was|are|were) (given|passed|handed)|passed (in|to)|caller|receives|recibe|riceve",
)
ANY_ORDER = _words(
    r"in any order|order(ing)?\b( of| in| and)?[\w\s`]{0,40} (do|does)( not|n't) matter",
    r"order( of (the )?\w+)? is (irrelevant|free|not important|unimportant|up to you)",
    r"en cualquier orden|in (un )?(qualsiasi|qualunque) ordine",
)
ORDERING = _words(
    r"order(ed|ing)\b|(?<!each )(?<!an )(?<!per )(?<!every )order\b|sequence",
    r"chronolog|cronol|earliest|latest|oldest|from (low|small|high|big)|as they (appear|occur|come)|de menor|de mayor",
    r"sort|ascend|descend|alphabet|lexico|increas|decreas|last|rank|position|index|indices",
    r"(?<!below )(?<!cell )(?<!this )first(?!,)",
    r"orden|alfab|creciente|primer|[uú]ltim|ordin|crescent|prim[oai]\b|posici|posizion|reihenfolge",
)
SORTED = _words(r"sort|ascending|chronolog|cronol|(oldest|earliest) (first|to)|alphabetical|ordenad|ordinat")
SUPERLATIVE = _words(r"most\b|large|highe|top\b|smallest|lowest")
PRECISION = _words(
    r"round|decimal|digits|signific|precis|exact|accurate to|toleran|within|redonde|cifr[ae]|arrotond|esatt"
)
NUMBERED = _words(
    r"(re)?number(s|ed|ing)? (the|them|of the|each)|numbered|numbering|(re)?label|numer[ae]|etiquet|etichett"
)
ANY_LABELS = _words(
    ANY_ORDER.pattern,
    r"up to (a )?(permutation|relabel|renam|renumber)|arbitra[ri]|up to you|any (numbering|label)|n(o|')t matter",
)
CLUSTERS = _words(r"cluster|group|component|communit|grup+[oi]")
LAYOUT = _words(
    r"index|[ií]ndic|series?\b|list|array|tupl|vec?t+or|matri[xzc]|shape|(rows|filas?|righe|riga)\b",
    r"(as|in|per|one|on|each|a) (the )?(row|column)|colu?o?[mn]n(s|as|e)\b",
)
COLUMNS = _words(r"columns\b|columnas|colonne")
CALENDAR_FORM = _words(
    r"(month|day)\S{0,2} (numbers?|names?)|(numbers?|names?) of (the|each) (month|(week)?day)",
    r"[01] ?(to|-|–) ?(6|7|12)\b",
    r"januar|mon(day)?\b|enero|lunes|gennaio|luned|(n[uú]mero|nombre|nome) del (mes|d[ií]a|giorno)",
)
SEEDED = _words(r"seed|random[_ ]state|semilla|seme\b")
KEEPS_INDEX = _words(
    r"with the (original )?index of\b|same index|(keep|preserv|retain)\w* (the|its|their) (\w+ )?index|indexed like",
    r"mismo [ií]ndice|conserv\w+ (el|su) [ií]ndice|stesso indice",
)
ANY_INDEX = _words(
    r"(index|labels|[ií]ndice)\b[^.]{0,40}(need not|may not|not (always|necessarily)|no siempre|non sempre)\b",
    r"(any|arbitrary|non-default) (index|row labels)",
)
PROBABILITY = _words(r"probabili\w+ `(\w+)`")
RANDOM_NUMBERS = _words(r"random (numbers|draws|values)|n[uú]meros aleatorios|numeri casuali")

# Plots
DRAWING = _words(
    "plot|draw|chart|figure|histogram|scatter|graph it|visuali[sz]",
    "gr[aá]fic[ao]|dibuj|representa|traza|figura|disegn|tracci|istogramma",
    "trace[rz]|zeichne|diagramm|desenh",
)
PANELS = _words("sub-?plots|panels|side by side", "subgr[aá]fic|paneles|pannelli|affiancat")
SIDES = _words(r"left\b.*\bright|top\b.*\bbottom|upper\b.*\blower", r"izquierda.*derecha|sinistra.*destra")
LABELLED = _words(
    r"label(l?ed)? (the |both |your |all )?(two )?ax[ei]s|ax[ei]s labels?|ax[ei]s (\w+ ){0,2}label",
    r"etiquet|r[oó]tul|etichett|beschrift",
)
LOGARITHMIC = _words(r"log(arithmic)?[- ](scale|ax[ei]s|[xy]\b)|log[-– ]?log\b|semilog|logar[ií]th?m(ic|iq|isch)")
STEPS = _words(r"iteration|epoch|steps?\b|episod|round|sweep|iteraci|iterazion|[eé]poca|pasos?\b|pass[oi]\b")
AGAINST = _words(
    r"against|versus|vs\b|function of|(for|at) (each|every)|x[- ]axis|horizontal axis|abscis",
    r"from -?\d|for \W*\w\W* (=|in\b)",
    r"frente a|contra\b|funci[oó]n de|para cada|eje (x|horizontal)",
    r"funzione d|rispetto a|per ogni|asse (x|orizz)|asciss",
)
STAIRS = _words(r"step[- ]?(function|plot|curve|wise)|stair|as steps|escal[oe]|gradin|treppe")
BAND = _words(r"band|shad|fill|sombre|franja|fascia|ombre")
COUNTED_FROM = (
    r"(?<![\w.]){start}(?: (?:to|through|a|al) |(?:, ?\d+)*,? ?(?:…|\.\.|\\l?dots))|(?:from|at|desde|da) {start}\b"
)
BINS = _words(r"\d+\W* (equal\S* )?(bins|intervalos|clases|barras|intervalli|classi)|bins ?= ?\d")
RULES = {
    "x": _words(r"vertical (\w+ )?lines?|axvline|(l[ií]nea|recta|retta|ligne) vertical|senkrechte"),
    "y": _words(r"horizontal (\w+ )?lines?|axhline|(l[ií]nea|recta|retta|ligne) (horizontal|orizzontal)|waagerechte"),
}

# What is settled, and what is left open
UP_TO_YOU = _words(
    r"up to you|(as|however) you (like|wish|prefer|see fit)|(is )?your choice",
    r"como (quieras|prefieras)|a tu elecci[oó]n|come (vuoi|preferisci)|a tua scelta",
)
MANY_RESULTS = _words(
    r"any (such|valid|optimal|suitable|representation|format|structure)\b|any \w+ (\w+ )?will do",
    r"an? (representative|arbitrary)\b(?! (sample|subset|number|mean|scale|index|length|size|shape))",
    r"(whatever|anything) (else )?(that )?you (need|like|want)|(representation|format|structure) (is up to|of your)",
    r"at least the (following )?(keys|columns|fields|entries)|may be (left out|omitted) or|to within `[a-z]",
    r"cualquier (representaci|formato|estructura)|lo que necesites|al menos las (claves|columnas)",
    r"(qualsiasi|qualunque) (rappresentazion|formato|struttura)",
    r"(ci[oò]|quello) che ti serve|almeno le (chiavi|colonne)",
)
LEFT_OPEN = _words(
    UP_TO_YOU.pattern,
    r"either\b|whichever|arbitra[ri]|accepted|(is|are) (both )?(fine|ok)|free to|may (be done|work|use)|n(o|')t matter",
    r"any (one|of|order|way|choice|convention)",
    r"cualquier|da igual|se acepta|qualsiasi|a piacere|indifferent|beliebig",
)
ASSUMED = _words(
    r"assum|(there (are|is)|will be) no\b|sup[oó]n|asum|no hay\b|suppo|non ci sono|annehmen|no concern|not worry",
    r"(need not|needn't|no need to|(not|\w+n't) (need|have) to) (handle|cope|deal|check)",
)
DIVISOR = _words(
    r"ddof|bessel|(un)?biased|population|maximum[- ]likelihood|StandardScaler|np\.(std|var|cov)\b",
    r"sample (standard|st?d\b|s\.d|variance|covariance)|[nm] ?[-−] ?1\b|denominat|denominador|nenner|divisor",
    r"divi[dsz]\w+ (\w+ )?(by|por|entre|per|par) (\W?[nmd](?![a-z])|(the|el|il) (n[uú]mero|number|count|class))",
    r"(\\frac\{1\}\{|1 ?/ ?)[nmd]\b|poblaci[oó]n|muestral|(in)?sesgad|campionari|popolazion|stichproben",
)
TIE = _words(
    r"(ties?|tied|empat\w+|desempat\w+|pareggi\w?|parità|égalité|gleichstand)\b",
    r"(first|last|earliest) (such|one|of them|occurrence)|alphabetical|alfab[eé]tic",
    r"(of|among) (those|these|them),? (\w+ ){1,2}the (first|last|earliest|smallest|lowest)\b",
    r"(if|when) (two|several|more than one)\b[^.]*\b(equal|same)",
)
REPEATS = _words(r"(distinct|unique|duplicat\w+|repeated|repetid\w+|distint\w+|[uú]nic[oa]s|ripetut\w)\b")
NO_REPEATS = _words(
    r"no two\b|(are|be) (all )?(distinct|different|unique)|no (ties|repeats|duplicates)",
    r"(son|sono) (tod[oa]s |tutt[ie] )?(distint|diferent|divers)|(sin|senza) (empates|pareggi|repet|ripet)",
)
NEGATIVE = _words(r"(can|may|might|puede\w*|pu[oò]|possono) (\w+ ){0,3}negativ")
DENIED = _words(r"(no|not|non|none|neither|nor|never|nothing|ning[uú]n\w*|nunca|nessun\w*|mai)\b")
UNNORMALISED = _words(
    r"(need not|needn't|may not|not (necessarily|always|have to|need to)) (be )?(sum|add|normali)",
    r"(un|not )normali[sz]ed",
    r"no (tienen? (que|por qu[eé])|necesariamente) suma|non (devono|necessariamente) somma|sin normalizar",
)
NOT_TAKEN_AS = (
    r"(?:(?:not|never|\w+n't) (?:assume|suppose)\b[^.]{0,40}|(?:need|may|might) not (?:be|have) "
    r"|not (?:necessarily|always) |no (?:supon|asum)\w+[^.]{0,40}|non (?:suppo|assum)\w+[^.]{0,40})"
)
ANY_MEAN = _words(
    r"(any|arbitrary|cualquier|qualsiasi) (\w+ (and|or|y|e) )?(means?|media)\b",
    rf"{NOT_TAKEN_AS}(cent(re|er|ra)|zero[- ]mean|standardi|e?standari)",
)
CENTRING = _words(
    r"(cent(re|er)s?|de-?means?) (the|it|them|each|its|`)|subtracts? (\S+ ){1,3}means?\b",
    r"centra (l[oa]s?|i|le|cada|ogni|`)|(resta|sottra\w+) (\S+ ){1,3}medi[ae]",
)
EVENLY_SPACED = _words(r"(equal|even|uniform|regular)(ly)?[- ](spac|grid|step)|equi-?(dist|e?spa)|consecutiv")
ANY_SCALE = _words(
    r"(any|arbitrary|different|cualquier|qualsiasi) (\w+ (and|or|y|e) )?(scales?|variances?|e?scala)\b",
    rf"{NOT_TAKEN_AS}(scaled|unit (variance|norm)|standardi|e?standari)",
)
MAY_BE_INTEGERS = _words(
    r"(may|can|might) (also )?(be|hold|contain|have) (an? )?(\w+ ){0,2}(integers?|ints?)\b",
    r"(integers?|ints?) or floats?|floats? or (integers?|ints?)\b|pueden? (ser|contener) enteros",
    r"(pu[oò]|possono) (essere|contenere) interi",
)
ITEM_MAY_BE_EMPTY = _words(  # and not the whole argument, whose name would stand before these words
    r"(?<!` )(possibly|perhaps|(may|can|might) be) empty|(?<!` )pueden? (estar|ser) vac|(?<!` )pu[oò] essere vuot"
)
NEW_DATA = _words(
    r"(new|unseen|other|another|different|held-out) (rows|data|points|samples|table|records|observations)",
    r"(need not|needn't|may not|not necessarily) (be )?the (same|table|data|rows)",
    r"(datos|filas|puntos) nuev|nuev[oa]s (datos|filas|puntos)|nuov[ie] (dati|righe|punti)",
)
AGAIN = _words(
    r"(fit|train|call|run)\w*`? (\S+ ){0,2}(again|twice|a second time)",
    r"re-?fit|second (call|fit)|(earlier|previous) (fit|call)",
    r"fit\b[^.]{0,30}(start|train)s (from scratch|afresh|anew)",
    r"(ajust|entren|llam|addestr|chiam)\w+ (\S+ ){0,2}(de nuevo|otra vez|di nuovo)",
)
SIDE = re.compile(
    _words(
        r"at (least|most)|or (more|less|equal|above|below|higher|lower|greater)|strictly|inclusiv|exceed|equal to",
        r"(at|is|equals?) exactly \W?-?\d",
        r"(above|below|greater than|less than|more than)\b",
        r"(under|over|up to|menos de|m[aá]s de|meno di|pi[uù] di) \W?\d",
        r"al menos|como m[aá]ximo|(mayor|menor) (que|o igual)|supere?a?\b|almeno|al massimo|(maggiore|minore) (di|o)",
    ).pattern
    + r"|[≥≤<>]|\\[gl]eq?\b",
    re.I,
)
EXACT_GUARD = re.compile(r"\de-\d|10\^\{?-", re.I)
GUARD = re.compile(
    rf"{_words('clip|eps|log ?[(]?0|away from|recort|acot|lejos de|lontano da').pattern}|{EXACT_GUARD.pattern}", re.I
)
ADDED_GUARD = re.compile(r"\+ *(\\(var)?epsilon|\\\w+\{eps|eps\w*|[εϵ])[^\n]{0,3}[)}]")  # a formula shows where it goes
LOOSE = _words(r"e\.g\.|for example|such as|say\b|like\b|small|por ejemplo|pequeñ|(per|ad) esempio|piccol")
EMPTY = r"(empty|vac[ií]\w+|vuot\w|leer\w*|vazi\w+)\b"
NEVER_EMPTY = _words(rf"(non-? ?|not |no |never |nicht ){EMPTY}", r"(at least|al menos|almeno) (one|un[oa]?)\b")
EDGE = _words(
    r"(if|when|unless|whose|that has|with no|si|cuando|se|quando|falls|wenn)\b(?:(?!\. ).)*"
    r"\b(zero|0|[ck]onstant\w*|costante|no|none|nothing|never|cero|ning[uú]n\w*|nessun\w*|null[oa]?|kein\w*)\b",
    r"(handle|cope|deal with|allow|may be|can be|gestisc\w+|manej\w+)\b(?:(?!\. ).)*\b(zero|cero)\b",
    rf"(?<!non-)(?<!non )(?<!not )(?<!no )(?<!never ){EMPTY}",
    r"(without|with no|sin|senza) (any )?(?!using|looping|loops|bucles|cicli)[a-z]+[si]\b",
)
OVERFLOW = _words(
    r"(over|under)flow|numerical\w* stab|desbord|num[eé]ricamente e?stab|log-?sum-?exp",
    r"(no|not|never|without|sin|senza) (\w+ ){0,2}`?(nan|inf)s?\b|(stay|remain|be)s? finite",
    r"(very|muy|molto) (large|big|negativ|grand)|huge",
)
LENGTHY = _words(r"long(er)? (sequence|input|text|series|document)|thousand|miles de|migliaia|secuencias largas")
ARITHMETIC = _words(
    r"(even(?! (if|when|though))|odd|impar|dispari|pari|primes?|prim[oi]|divides|equally|(un)?gerade|impair)\b",
    r"(n[uú]mero|es|sea) par\b|divisib|m[uú]ltipl[eo]s? (of|de|di)|equal (size|length)|whole number of",
    r"(power|potencia|potenza)s? \w+ (2|two|dos|due)",
)
