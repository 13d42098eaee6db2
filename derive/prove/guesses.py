from derive.prove.scope import Stuck


def antiderivative(p, x):
    raise Stuck
