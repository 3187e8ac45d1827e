"""Whatever reads what an earlier release stored in another form. For saves, that is `cardtable.engine.formats`."""
