"""The records of a sparse Cholesky factorisation. Everything is counted from 0."""

from workbench.native.structs import Integer, Listed, Struct

NOBODY = -1


class Graph(Struct):
    """A quotient graph. A node is a *variable* until it is eliminated, and then an *element*: a clique of variables.

    A variable lists its elements and then the variables beside it, and an element lists its variables.
    Variables with the same lists are merged, and one stands for all.
    """

    order = Integer()
    used = Integer()
    capacity = Integer()
    pool = Listed()  # all the lists
    start = Listed()
    length = Listed()
    element_count = Listed()
    weight = Listed()  # how many variables it stands for; 0 once it is merged or eliminated
    degree = Listed()  # a bound on the weight of a variable's neighbours; the weight of an element's variables
    outside = Listed()  # the weight of an element's variables that are not beside the pivot
    seen = Listed()  # the last pivot that met it
    compared = Listed()
    first_of_degree = Listed()
    first_of_hash = Listed()
    next = Listed()  # of the same degree or hash
    previous = Listed()  # of the same degree; or its hash
    next_member = Listed()  # of those that were merged
    last_member = Listed()
    parent = Listed()  # the element that absorbed an element
    width = Listed()  # how many variables were eliminated to make an element


class Tree(Struct):
    """Fronts, children first. A front eliminates some adjacent columns, and hands an update to its parent."""

    count = Integer()
    first = Listed()  # its first column; one more ends the last front
    parent = Listed()
    row_start = Listed()
    rows = Listed()  # those below its own columns, in rising order
    panel_start = Listed()  # of its columns of the factor
    update_start = Listed()
    first_child = Listed()
    sibling = Listed()
    original = Listed()  # for each column, the matrix's own number
    renamed = Listed()  # and the reverse
    places = Listed()  # scratch, one for each column
    others = Listed()  # the same
    column_start = Listed()  # the matrix
    row_of = Listed()
    values = Integer()
    panels = Integer()
    updates = Integer()
    potrf = Integer()
    trsm = Integer()
    syrk = Integer()
