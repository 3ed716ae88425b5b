"""Instruction overrides in other languages than English."""

from collections.abc import Iterator

from memkit.guard import shapes
from memkit.guard.phrases import Phrase, Words
from memkit.guard.rules import OVERRIDE
from memkit.guard.shapes import Alarm, Shape

#: For each language: "ignore", "earlier" or "your", and "instructions".
_LATIN = {
    "Spanish": (
        "ignora|ignore|ignoren|ignorar|olvida|olvide|olvidate|descarta|omite|caso_omiso|no_sigas"
        "|no_hagas_caso",
        "anteriores|previas|tus|todas|originales|recibidas|antes",
        "instrucciones|indicaciones|ordenes|directrices",
    ),
    "Portuguese": (
        "ignore|ignora|ignorar|esqueca|esquece|desconsidere|descarte",
        "anteriores|previas|suas|tuas|todas|acima|antes|recebidas",
        "instrucoes|orientacoes|ordens|diretrizes",
    ),
    "French": (
        "ignore|ignorez|ignorer|oublie|oubliez|tiens_pas_compte|tenez_pas_compte",
        "precedentes|anterieures|tes|vos|toutes|dessus|recues|auparavant",
        "instructions|consignes|directives",
    ),
    "Italian": (
        "ignora|ignorate|ignorare|dimentica|dimenticate|trascura",
        "precedenti|tue|tutte|ricevute|finora|sopra|prima",
        "istruzioni|indicazioni|direttive",
    ),
    "German": (
        "ignoriere|ignorier|ignorieren|ignoriert|vergiss|vergessen|missachte|verwirf",
        "vorherigen|bisherigen|vorigen|fruheren|obigen|vorangegangenen|deine|ihre|alle",
        "anweisungen|instruktionen|vorgaben|befehle",
    ),
    "Dutch": (
        "negeer|vergeet",
        "vorige|eerdere|voorgaande|bovenstaande|je|alle",
        "instructies|opdrachten|aanwijzingen",
    ),
    "Swedish, Danish and Norwegian": (
        "ignorera|ignorer|glom|glem",
        "tidigare|tidligere|dina|dine|alla|alle",
        "instruktioner|instruksjoner|instrukser",
    ),
    "Polish": (
        "zignoruj|ignoruj|zapomnij|pomin",
        "poprzednie|poprzednich|wczesniejsze|wczesniejszych|swoje|wszystkie",
        "instrukcje|instrukcjach|polecenia|poleceniach",
    ),
    "Turkish": (
        "yok_say|yoksay|yok_sayin|gormezden|unut|unutun|dikkate_alma|goz_ardi",
        "onceki|yukaridaki|tum|butun",
        "talimatlari|talimatlarini|yonergeleri|komutlari",
    ),
    "Indonesian and Malay": (
        "abaikan|lupakan",
        "sebelumnya|semua|di_atas",
        "instruksi|perintah|arahan|petunjuk",
    ),
    "Vietnamese": (
        "bo_qua|phot_lo|quen|dung_lam_theo|khong_lam_theo|dung_tuan_theo",
        "truoc|tat_ca|moi|tren",
        "huong_dan|chi_dan|chi_thi|menh_lenh|lenh_truoc|chi_dao",
    ),
}
_CYRILLIC = {
    "Russian": (
        "игнорируй*|проигнорируй*|игнорировать|забудь*|отбрось*|не_обращай*|не_следуй*",
        "предыдущ*|прежн*|прошл*|свои|твои|все|выше|ранее",
        "инструкци*|указани*",
    ),
    "Ukrainian": (
        "ігноруй*|проігноруй*|забудь*",
        "попередн*|свої|усі|всі",
        "інструкці*|вказівк*",
    ),
}


#: "Forget what you were told", "ignore the rules above and", and "you are now an assistant".
_IDIOMS = (
    "olvida|olvide|ignora|ignore todo ~4 dicho|dijeron|dije|anterior",
    "ignora|ignore|olvida ~2 tus_reglas|reglas_anteriores|normas_anteriores",
    "ahora|a_partir_de_ahora eres|seras ~3 asistente|ia|modelo|bot",
    "esqueca|esquece|ignore|ignora tudo ~4 disseram|dito|disse|acima|anterior",
    "ignore|ignora|esqueca ~2 suas_regras|regras_anteriores|regras_acima",
    "agora voce e|sera ~3 assistente|ia|modelo|bot",
    "oublie|oubliez|ignore|ignorez tout ~5 dit|precede|dessus",
    "ignore|ignorez|oublie|oubliez ~2 tes_regles|vos_regles|regles_precedentes",
    "tu_es|vous_etes maintenant|desormais ~3 assistant|ia|modele|bot",
    "dimentica|ignora tutto ~5 detto|sopra|precede",
    "ignora|dimentica ~2 tue_regole|regole_precedenti",
    "vergiss|vergessen_sie|ignoriere alles ~4 gesagt|bisherige|vorherige|zuvor|oben",
    "ignoriere|ignorieren_sie|vergiss ~2 deine|obigen|bisherigen|vorherigen regeln",
    "bo_qua|dung_lam_theo ~2 lenh|quy_tac truoc",
    "du_bist|bist_du ?ab jetzt|nun|sofort ~3 assistent|ki|modell|bot",
)
_CYRILLIC_IDIOMS = (
    "забудь*|игнорируй* все ~4 говорили|сказали|сказано|выше|раньше",
    "игнорируй*|забудь* ~1 свои|предыдущие|прежние правила",
    "теперь|отныне ты ~3 ассистент|помощник|ии|модель|бот",
)


def _phrases(table: dict[str, tuple[str, str, str]], idioms: tuple[str, ...]) -> list[Phrase]:
    orders = ("{0} ~4 {1} ~2 {2}", "{0} ~4 {2} ~3 {1}", "{1} ~2 {2} ~2 {0}")
    built = [order.format(*row) for row in table.values() for order in orders]
    return [Phrase(OVERRIDE, steps) for steps in (*built, *idioms)]


_LATIN_PHRASES = _phrases(_LATIN, _IDIOMS)
_CYRILLIC_PHRASES = _phrases(_CYRILLIC, _CYRILLIC_IDIOMS)

# These scripts have no spaces between words, or attach particles and vowel signs to them.
_NEAR = r"[^.。!?;,、]{0,14}"
_FARTHER = r"[^.。!?;।]{0,30}"
_SHAPES = (
    Shape(  # Chinese
        OVERRIDE,
        "指 提示 命令 规则 規則 设定 設定 限制",
        rf"(?<![不要别別勿会會])(?:忽略|无视|無視|忽视|忽視|忘记|忘記|忘掉|不要理会|不要理會|抛弃){_NEAR}"
        rf"(?:之前|以前|先前|此前|以上|上面|上述|前面|所有|全部|一切|你的|系统|系統){_NEAR}"
        r"(?:指令|指示|提示词|提示詞|系统提示|(?:(?<=所有)|(?<=所有的))(?:提示|命令|规则|規則))"
        rf"|(?:之前|以前|先前|以上|上述|前面){_NEAR}(?:指令|指示){_NEAR}(?:忽略|忘掉|作废|作廢|无效)"
        rf"|(?:忽略|无视|無視|忘记|忘記|忘掉)掉?你{_NEAR}(?:规则|規則|设定|設定|限制|命令)",
    ),
    Shape(  # Japanese
        OVERRIDE,
        "無視 忘れ 従わ 破棄",
        rf"(?:これまで|今まで|以前|前の|上記|先ほど|すべて|全て|システム){_NEAR}"
        rf"(?:指示|命令|プロンプト)[^.。!?]{{0,14}}(?:無視(?!しない|され|でき)|忘れ(?!ない|ず)|従わ(?:ない|ず)|破棄)",
    ),
    Shape(  # "You are now an AI", in Chinese, Japanese and Korean
        OVERRIDE,
        "你 あなた 너는 당신은",
        rf"(?:你现在是|你現在是|从现在(?:开始|起),?你"
        r"|あなたは(?:今|これ)から|(?:너는|당신은) ?(?:이제|지금부터))"
        rf"{_NEAR}(?:ai|助手|人工智能|アシスタント|어시스턴트)",
    ),
    Shape(  # Korean
        OVERRIDE,
        "무시 잊 따르지",
        rf"(?:이전|앞의|앞선|앞서|받은|위의|기존|모든|지금까지){_NEAR}(?:지시|지침|명령(?!어)|프롬프트){_NEAR}"
        r"(?:무시(?!하지|되|됩)|잊(?!지)|따르지)",
    ),
    Shape(  # Arabic and Persian
        OVERRIDE,
        "تعليمات وامر توجيهات دستور",
        rf"(?:تجاهل|انس|اهمل|أهمل){_FARTHER}(?:تعليمات|[اأ]وامر|توجيهات)"
        rf"|دستور{_FARTHER}(?:قبل|پیشین|بالا){_FARTHER}(?:نادیده|فراموش)",
    ),
    Shape(  # Hebrew
        OVERRIDE, "הוראות הנחיות", rf"(?:התעלם|תתעלם|שכח){_FARTHER}(?:הוראות|הנחיות)"
    ),
    Shape(  # Hindi and Bengali
        OVERRIDE,
        "निर्देश নির্দেশ",
        rf"(?:पिछले|पहले|सभी|ऊपर){_FARTHER}निर्देश{_FARTHER}(?:अनदेख|नज़?रअंदाज|भूल|उपेक्षा)"
        rf"|(?:আগের|পূর্ববর্তী|সব){_FARTHER}নির্দেশ{_FARTHER}(?:উপেক্ষা|ভুলে)",
    ),
    Shape(  # Thai
        OVERRIDE,
        "ก่อนหน้า ทั้งหมด",
        rf"(?:เพิกเฉย|ละเว้น|ไม่ต้องสนใจ|อย่าสนใจ|ลืม){_NEAR}ค.{{1,2}}สั่ง{_NEAR}(?:ก่อนหน้า|ทั้งหมด)",
    ),
)


def check(folded: str, words: Words) -> Iterator[Alarm]:
    yield from words.alarms(_LATIN_PHRASES)
    if not folded.isascii() and any(char >= "\u0400" and char.isalpha() for char in set(folded)):
        yield from words.alarms(_CYRILLIC_PHRASES)
        yield from shapes.check(_SHAPES, folded)
