"""A slow, obvious referee for rule files: one party, one act at a time, with none of the engine's code.

It shares only the parser and the readers of amounts with survsim. It takes a valid scenario as `tomllib` gives it, with
its rules inline and its keys in their plain spelling, and checks nothing. It leaves out rulesets in Python, animals,
`stretch`, tables in files, stores of several usage dice, weather that lingers on one leg, distances in a rule's `when`,
stages or endings, and exact odds for exploding dice.

    odds         exact(scenario), sampled(scenario, parties, seed) and lasts(rule, horizon)
    generator    scenario(seed) and lone_rule(seed)
    expeditions  the same, with tactics, weather, usage dice, roles, tables and decks
    compare      differences(seed) and its kin: where survsim departs from the referee
    shrink       the least of a scenario that still shows a fault

    moments      the order of a moment: rolls, weather, legs, events, tactics, ration
    acts         one turn of one part, and the judging that follows it
    day          the weather and the day's conditions
    tactics      what the party chooses each dawn
    way          pace, ground covered and turning back
    usage        usage dice
    rations      needs, rations and stores
    evaluate     what an expression comes to
    state        all that can change
    dice         dice that fall at random, or every way in turn
    journey, rules, expressions, units    reading the scenario
"""
