"""Trains a small network on every host of a TPU, and goes on from its latest checkpoint."""

import argparse
import hashlib
import os
import time

import jax
import jax.numpy as jnp
import numpy as np
import orbax.checkpoint as ocp
from jax.sharding import NamedSharding, PartitionSpec

BATCH, FEATURES, HIDDEN = 256, 16, 64

parser = argparse.ArgumentParser()
parser.add_argument("--steps", type=int, default=200)
parser.add_argument("--save-every", type=int, default=20)
parser.add_argument(
    "--pause", type=float, default=0.1, help="seconds a step, in place of a larger model's work"
)
flags = parser.parse_args()

jax.distributed.initialize()
mesh = jax.sharding.Mesh(jax.devices(), ("data",))
replicated, by_example = NamedSharding(mesh, PartitionSpec()), NamedSharding(mesh, PartitionSpec("data"))


def on_devices(array, sharding):
    array = array.astype(np.float32)
    return jax.make_array_from_callback(array.shape, sharding, lambda index: array[index])


def batch_of(step):
    """The data follows from the step, so a resumed job sees what an unbroken one would."""
    inputs = np.random.default_rng(step).normal(size=(BATCH, FEATURES))
    return on_devices(inputs, by_example), on_devices(np.sin(inputs[:, :2].sum(axis=1)), by_example)


@jax.jit(out_shardings=replicated)
def train_step(params, inputs, targets):
    def loss_of(params):
        return jnp.mean((jnp.tanh(inputs @ params["hidden"]) @ params["output"] - targets) ** 2)

    loss, gradients = jax.value_and_grad(loss_of)(params)
    return jax.tree.map(lambda value, gradient: value - 0.1 * gradient, params, gradients), loss


random = np.random.default_rng(0)
shapes = {"hidden": (FEATURES, HIDDEN), "output": (HIDDEN,)}
params = {name: on_devices(0.1 * random.normal(size=shape), replicated) for name, shape in shapes.items()}

options = ocp.CheckpointManagerOptions(save_interval_steps=flags.save_every, max_to_keep=3)
with ocp.CheckpointManager(os.environ["TPU_RUN_CHECKPOINTS"], options=options) as checkpoints:
    done = checkpoints.latest_step() or 0
    if done:
        params = checkpoints.restore(done, args=ocp.args.StandardRestore(params))
        print(f"resumed after step {done}")
    for step in range(done + 1, flags.steps + 1):
        params, loss = train_step(params, *batch_of(step))
        time.sleep(flags.pause)
        if checkpoints.save(step, args=ocp.args.StandardSave(params)):
            print(f"step {step} loss {float(loss):.4f}")
        # JAX takes SIGTERM as a notice, and Orbax has just saved. The run knows that this exit is no success.
        if checkpoints.reached_preemption(step):
            break
    else:
        digest = hashlib.sha256(b"".join(np.asarray(each).tobytes() for each in jax.tree.leaves(params)))
        print(f"finished on {jax.process_count()} hosts with parameters {digest.hexdigest()[:16]}")
