"""The language of a few words, by the commonest words of each. A model of letters is often wrong on so little."""

import re
from collections import Counter

_WORDS = {
    "en": "about access account again all and another any are at available back been best building business buy by"
    " can check click coming company contents could currently day default development domain enable error"
    " every expired first for forbidden found free from get good great has have health hello help here high"
    " how if into is it its just know learn life loading local maintenance make management may more my new not"
    " nothing now of one only or other our out own page parked people personal please powered read research"
    " reserved right rights sale search see services should solutions some something soon stay successfully"
    " than thank that the their there these they things this time to try under up us wait was way we welcome"
    " were what when where which who why will with work working works world would writing year years you your",
    "de": "auf aus bei dem den der die ein eine für hier ich ihr ihre im ist mein meine meiner mit nicht seite sich"
    " sie sind und unser unsere unserer von willkommen wir zu zum zur über",
    "fr": "accueil au aux avec bienvenue ce dans des du est et je les mon nos notre nous pas plus pour qui sur une"
    " vos votre vous à",
    "es": "bienvenido bienvenidos con del el estamos hola inicio las los mi muy más nuestra nuestro pero por"
    " próximamente sitio su sus una y",
    "pt": "ao bem breve com da das do dos em mais meu na nossa nosso não os seu sua são um uma vindo você",
    "it": "alla anche benvenuti benvenuto che con dei del della delle di gli il mio nel non nostri nostro per più"
    " sito sono una è",
    "nl": "bij deze een het ik maar met mijn naar niet ons onze ook op uw van voor welkom wij zijn",
    "pl": "dla jest na nie oraz przez sie się strona stronie w witaj witamy z że",
    "sv": "att det för hej inte jag med och på till välkommen vår är",
    "tr": "bir bu geldiniz hoş ile için ve yakında çok",
    "id": "anda dan dari datang dengan ini kami selamat untuk yang",
}
_SETS = {language: frozenset(words.split()) for language, words in _WORDS.items()}
_WORD = re.compile(r"[^\W\d_]+")


def by_common_words(text: str) -> tuple[str, float]:
    """The language that has the most of its words, if only one has, and their share of all."""
    words = _WORD.findall(text.lower())
    counts = Counter({language: sum(map(common.__contains__, words)) for language, common in _SETS.items()})
    (language, most), (_, second) = counts.most_common(2)
    return (language, most / len(words)) if most > second else ("", 0.0)
