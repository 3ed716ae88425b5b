"""Words that say little, whatever a store happens to hold.

A small store cannot show that "fix" is common and "vacuum" is not, so ranking starts from this.
"""

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but
    by can could d did do does doing don each for from had has have having he her here him his how
    i if in into is it its just let ll m me more most my no nor not of off on once only or other
    our out over please re s same she should so some such t than that the their them then there
    these they this those through to too under until up us ve very was we were what when where
    which while who whom why will with within without would you your doesn didn isn aren wasn won
    ok okay yes yeah hey hi thanks thank""".split()
)

COMMON_WORDS = """
    able actually add ahead allow almost already alright always another answer anyone anything
    anyway app appear apply approach around ask available away back bad become begin behind
    best better between big bit break bring broken bug call cannot case cause change check clean
    clear code come common complete continue correct couple create current day different done down
    early easy either else end enough error even ever every everything exactly example exist expect
    explain fail far fast feature feel few file find fine finish first fix follow found full
    function get give go goes going gone good got great guess happen hard help hold idea implement
    important improve include inside instead issue keep kind know last late later least leave less
    like line list little long look lot made main make many matter may maybe mean might mind minute
    miss morning move much must name need never new next nice nobody nothing now number often old
    one open part people per place plan point possible pretty probably problem project proper put
    question quick quite rather ready real really reason recent remove repo result return right
    run say second see seem set several short show simple since small somebody someone something
    sometimes somewhere soon sorry sort start stay step still stop stuff support sure take talk
    team tell test thing think though thought three time today together tomorrow top traceback try
    turn two understand update use user usual value want way week well went whatever whether whole
    wonder work wrong write wrote yesterday yet
    edit verify src lib py js ts rs md pr
    args assert async await bool boolean class const data def default elif export false fn func id
    import int len none null nil object private pub public self static str string struct true
    type val var void
""".split()
