"""Keep linear algebra to one thread, so that cores go to whole fits and results never vary."""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


def one_blas_thread() -> AbstractContextManager:
    return _controller().limit(limits=1, user_api="blas")
