import numpy as np
from hypothesis import given

from gridsweep.engine import MDP
from gridsweep.engine.markov.graph import Graph, find_end_components
from tests.oracle import generate_worlds


@given(generate_worlds(side=6))
def test_components_and_recurrent_classes_match_transitive_closure(world):
    mdp = world.mdp
    actions = np.random.default_rng(0).integers(mdp.actions, size=mdp.states)
    p = mdp.to_arrays()[0][np.arange(mdp.states + 1), np.append(actions, 0)]
    reaches = np.linalg.matrix_power((p > 0) | np.eye(len(p), dtype=bool), len(p))
    graph = Graph.from_actions(mdp, mdp.encode_one_hot(actions))
    labels = graph.label_components(np.ones(mdp.states, bool))
    assert ((labels[:, None] == labels) == (reaches & reaches.T)[:-1, :-1]).all()
    is_recurrent = (reaches <= reaches.T).all(axis=1)[:-1]
    classes = graph.label_recurrent_classes()
    assert ((classes >= 0) == is_recurrent).all()
    assert ((classes[:, None] == classes) == reaches[:-1, :-1])[is_recurrent].all()
    assert (classes[classes] == classes)[is_recurrent].all()


@given(generate_worlds(side=6))
def test_end_components_hold_actions_that_can_return(world):
    mdp = world.mdp
    is_possible = mdp.to_arrays()[0][:-1] > 0
    expected = ~is_possible[:, :, -1]
    for _ in range(mdp.states * mdp.actions):
        edges = (is_possible[:, :, :-1] & expected[:, :, None]).any(axis=1)
        reaches = np.linalg.matrix_power(edges | np.eye(mdp.states, dtype=bool), mdp.states)
        leaves = expected & (is_possible[:, :, :-1] & ~reaches.T[:, None]).any(axis=2)
        if not leaves.any():
            break
        expected &= ~leaves
    all_actions = np.ones((mdp.actions, mdp.states), bool)
    assert find_end_components(mdp, all_actions).T.tolist() == expected.tolist()


def test_end_component_excludes_actions_that_cannot_be_repeated():
    # From state 0, action 0 stays, and action 1 leaves it permanently. State 2 can only terminate.
    stay, onward = ([(1.0, target, 1.0, False)] for target in (0, 1))
    mdp = MDP.from_table(
        [[stay, onward], [onward, [(1.0, 2, 1.0, False)]], [[(1.0, -1, 1.0, True)]]]
    )
    assert np.argwhere(find_end_components(mdp, mdp.choice_mask).T).tolist() == [[0, 0], [1, 0]]
