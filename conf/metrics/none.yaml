# Plugin metrics are options of this group: metrics=NAME, or metrics=[ONE,OTHER].
{}
