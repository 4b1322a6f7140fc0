"""The stack of test/languages/every-construct/stack.ts, whose JSON is in the file that is named below."""

import os
from pathlib import Path

import cdktf
from cdktf_cdktf_provider_google.provider import GoogleProvider

import cdktf_google_tpu as tpu


def test_every_construct_gives_the_json_that_typescript_does():
    stack = cdktf.TerraformStack(cdktf.Testing.app(), "app")
    GoogleProvider(stack, "google", project="my-project", zone="us-east5-a")
    tpu.TpuApiProvider(stack, "provider", default_labels={"team": "ml"})
    tpu.ProviderVersions.google(stack, "6.49.2")
    tpu.TpuApis.enable(stack)
    tpu.TpuChecks.acknowledge(stack, "TPU_NODE_ENDED", "It exists.")

    network = tpu.TpuNetwork(stack, "network", nat=tpu.NatMode.CREATE, mtu=8896)
    identity = tpu.TpuIdentity(stack, "identity")
    bucket = tpu.TpuBucket(stack, "bucket", name="checkpoints")
    bucket.grant_read_write(identity)
    tpu.TpuBucket.from_name(stack, "corpus", "corpus").grant_read(identity)
    reservation = tpu.TpuReservation(stack, "reservation", name="research", chips=256)
    tpu.TpuBudget(stack, "budget", max_chips=512)

    request = tpu.QueuedResource(
        stack,
        "request",
        accelerator_type=tpu.AcceleratorType.V6E_16,
        slice_count=2,
        network=network,
        identity=identity,
        startup_script=tpu.StartupScript.compose(
            [
                tpu.StartupScript.mount_bucket(bucket, mount_path="/mnt/checkpoints"),
                'echo "${HOSTNAME} héllo"',
            ]
        ),
        capacity_options=[
            tpu.CapacityOption(reservation_name=reservation.reservation_name),
            {"spot": True, "wait_for": "20m"},
        ],
    )
    tpu.TpuRun(
        stack,
        "run",
        run_on=request,
        bucket=bucket,
        code=str(Path(__file__).parents[2] / "examples/training-run"),
        requirements="requirements.txt",
        command=["python", "train.py", "${HOME}"],
        secrets={"HF_TOKEN": "hf-token"},
        when_done=tpu.WhenDone.KEEP,
    )
    vm = tpu.TpuVm(
        stack,
        "vm",
        accelerator_type=tpu.Accelerator.from_topology("v6e", "2x2"),
        network_configs=[{"enable_external_ips": True}],
        depends_on=[request],
    )
    tpu.TpuFleet(stack, "fleet", accelerator_type="v6e-1", size=3, data_disk={"size_gb": 100})
    tpu.TpuNode(stack, "node", accelerator_type="v3-8", tensorflow_version="2.12.0", zone="europe-west4-a")
    tpu.TpuSlice(stack, "slice", accelerator_type="v6e-4", network=network, spot=True)
    tpu.TpuNodePool(
        stack,
        "pool",
        cluster="training",
        accelerator_type="v6e-16",
        taints=[{"key": "team", "value": "ml", "effect": "NO_SCHEDULE"}],
    )

    cluster = tpu.TpuCluster(stack, "cluster", network=network)
    job = tpu.TpuJob(
        stack,
        "job",
        run_on=cluster.add_node_pool("trillium", accelerator_type="v6e-16", slice_count=2),
        image="python:3.12",
        command=["echo", "${HOME}"],
        mounts=[{"bucket": bucket, "mount_path": "/checkpoints"}],
    )
    job.patch_pod({"spec": {"enableServiceLinks": None, "priority": 7, "newer": 1}}, newer_fields=["newer"])
    tpu.TpuService(
        stack,
        "service",
        run_on=tpu.TpuComputeClass(
            stack, "class", cluster=cluster, accelerator_type="v6e-8", capacity_options=[{"spot": True}, {}]
        ),
        image="vllm/vllm-tpu:latest",
        secrets={"HF_TOKEN": {"name": "hugging-face", "key": "token"}},
    )
    files = tpu.TpuFileSystem(stack, "files", network=network, size_gb=9000, type=tpu.FileSystemType.LUSTRE)
    llm = tpu.VllmService(
        stack,
        "llm",
        run_on=cluster.add_node_pool("serving", accelerator_type="v6e-16", slice_count=3),
        model="/weights",
        version="0.32.0",
        cache=files,
        volumes=[{"storage": tpu.TpuDisk(stack, "weights", snapshot="llama"), "mount_path": "/weights"}],
        autoscaling={"max_replicas": 2, "metric": "vllm:kv_cache_usage_perc", "target": 0.7},
        rollout={"surge": 1, "wait_until_ready": "30m"},
        expose={"type": tpu.ExposeType.GATEWAY, "public": True},
    )
    tpu.TpuClaim(stack, "claim", cluster=cluster, size_gb=100)

    shared = tpu.TpuNodePool.from_existing(
        stack, "shared", cluster=cluster, name="shared", accelerator_type="v6e-16", slice_count=2
    )
    queues = tpu.TpuQueues(stack, "queues", cluster=cluster, pools=[shared], priorities={"high": 1000})
    tpu.TpuJob(
        stack,
        "one-client",
        run_on=shared,
        team=queues.add_team("speech", quotas=[{"pool": shared, "chips": 16}], identity=identity),
        priority="high",
        image="python:3.12",
        resources={"cpu": 8, "memory": "32Gi"},
        pathways={"run_on": cluster.add_cpu_pool("head", max_nodes=2), "bucket": bucket},
    )
    settings = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}}
    cluster.add_manifests("extras", [{**settings, "data": {"HOME_DIR": "${HOME}"}}])
    ray = cluster.add_helm_chart("ray", chart="./ray", values={"replica_count": 2})
    ray.patch_object("Deployment", "ray", {"spec": {"replicas": 3}})

    alerts = tpu.TpuAlerts(stack, "alerts", notify=tpu.Notify(emails=["team@example.com"]), idle_for="1h")

    cdktf.GcsBackend(stack, bucket="state", prefix="research")
    cdktf.TerraformVariable(stack, "team", default="ml")
    keeper = tpu.TpuKeeper(stack, "keeper", every="10m", notify={"emails": ["team@example.com"]})

    cdktf.TerraformOutput(stack, "endpoint", value=llm.address)
    cdktf.TerraformOutput(stack, "log", value=keeper.logs_command)
    cdktf.TerraformOutput(stack, "dashboard", value=alerts.dashboard_url)
    cdktf.TerraformOutput(stack, "workers", value=request.worker_ips)
    cdktf.TerraformOutput(stack, "address", value=vm.network_endpoints.get(0).ip_address)
    cdktf.TerraformOutput(stack, "chips", value=tpu.TpuReport.of(stack).chips)
    assert tpu.TpuTesting.synth(stack).json == Path(os.environ["JSON_FROM_TYPESCRIPT"]).read_text()
