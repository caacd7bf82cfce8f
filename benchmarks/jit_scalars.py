"""`jit(value_and_grad(f))` of an unrolled pendulum beside CasADi, and the time to compile one."""

import time

import numpy as np
from harness import Contender, Table, main

START = (1.0, 0.0)


def pendulum(angle, speed, sin, steps, friction):
    """How far from rest it is after some steps of semi-implicit Euler."""
    for _ in range(steps):
        if friction:
            speed = speed + 0.01 * (-9.81 * sin(angle) - friction * speed)
        else:
            speed = speed - 0.0981 * sin(angle)
        angle = angle + 0.01 * speed
    return angle * angle + speed * speed


def differentiated(steps, friction):
    from autograd import sin, value_and_grad

    return value_and_grad(lambda a, s: pendulum(a, s, sin, steps, friction), (0, 1))


def chalkgrad(steps, friction):
    from autograd import jit

    fast = jit(differentiated(steps, friction))
    angle, speed = START
    return lambda: fast(angle, speed)


def casadi_function(steps, friction):
    import casadi

    x = casadi.SX.sym("x", 2)
    loss = pendulum(x[0], x[1], casadi.sin, steps, friction)
    return casadi.Function("f", [x], [loss, casadi.gradient(loss, x)], {"cse": True})


def casadi_call(steps, friction):
    function, x = casadi_function(steps, friction), np.array(START)
    return lambda: function(x)


def casadi_buffer(steps, friction):
    function = casadi_function(steps, friction)
    buffer, evaluate = function.buffer()
    x, results = np.array(START), (np.zeros(1), np.zeros(2))
    buffer.set_arg(0, memoryview(x))
    for k, result in enumerate(results):
        buffer.set_res(k, memoryview(result))
    kept = function, buffer, x, results  # CasADi holds only their addresses
    return lambda: evaluate() or kept[-1]


def first_call(steps):
    from autograd import jit
    from autograd.native.machine import machine_code

    def run():
        machine_code.cache_clear()
        return jit(differentiated(steps, 0))(*START)

    return run


def once(run, clock):
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


if __name__ == "__main__":
    main(
        Table(
            "Pendulum, per call",
            {
                f"{steps:,} steps{', with friction' * bool(friction)}": {
                    "steps": steps,
                    "friction": friction,
                }
                for friction in (0, 0.1)
                for steps in (10, 100, 1000)
            },
            [
                Contender("chalkgrad", chalkgrad),
                Contender("CasADi, ordinary call", casadi_call, peer=True),
                Contender("CasADi, buffer call", casadi_buffer, peer=True),
            ],
        ),
        Table(
            "Tracing and compiling, with the gradient",
            {f"{5 * n:,} operations": {"steps": n} for n in (200, 1000, 5000, 10_000, 100_000)},
            [Contender("chalkgrad", first_call)],
            measure=once,
        ),
    )
