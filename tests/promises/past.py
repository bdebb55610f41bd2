"""What still stands of a campaign's past, worked out from the steps and not from the journal."""


def _opens_a_rest(step):
    return step.does("AskRest", "BoardRest", "Resume")


def _entries(step):
    """Return the step once for each undo that it takes: twice for a rest that approves itself."""
    return [step] * (step.are[step.campaign].revision - step.were[step.campaign].revision)


def taken_back(standing, undo):
    """Remove the steps that an undo should take back, and return them, oldest first."""
    gone = [standing.pop()]
    while undo.action.whole_rest and (not _opens_a_rest(gone[0]) or gone[0] in standing):
        gone.insert(0, standing.pop())
    return gone


def history(step):
    """Return the steps that undo can still reach, and those that Redo could put back."""
    standing, undone, id = [], [], step.campaign
    for earlier in reversed(list(step.earlier())):
        if earlier.does("MoveCharacters"):
            if earlier.were.get(id) != earlier.are.get(id):
                standing, undone = [], []
        elif earlier.does("Undo"):
            undone.append(taken_back(standing, earlier))
        elif earlier.does("Redo"):
            standing += undone.pop()
        elif earlier.counted and not earlier.does("Orders", "Use"):
            standing, undone = [*standing, *_entries(earlier)], []
    return standing, undone
