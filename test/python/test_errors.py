import pickle
import subprocess
import sys

import cdktf
import pytest

import cdktf_google_tpu as tpu


def test_an_error_has_its_code_prop_and_remedy_in_python_s_words(stack):
    with pytest.raises(tpu.TpuValidationError) as refusal:
        tpu.TpuVm(stack, "trainer", accelerator_type="v6e-16", data_disks=[{"source_disk": "corpus"}])
    message = (
        "data_disks[0].mode is not set. A writable disk attaches to one host, and this one would have 4. "
        "Set mode='READ_ONLY', or write to a bucket."
    )
    assert refusal.value.problems == [("WRITABLE_DISK_SHARED", "app/trainer", "data_disks[0].mode", message)]
    assert str(refusal.value) == f"1 problem:\n  [WRITABLE_DISK_SHARED] app/trainer: {message}"
    assert refusal.value.__context__ is None
    assert pickle.loads(pickle.dumps(refusal.value)).problems == refusal.value.problems


def test_problems_has_those_for_which_the_message_has_no_room(stack):
    labels = {f"Key {index}": "value" for index in range(60)}
    with pytest.raises(tpu.TpuValidationError, match=r"And \d+ more") as refusal:
        tpu.TpuVm(stack, "team: speech", accelerator_type="v6e-4", labels=labels)
    assert [(each.path, each.prop) for each in refusal.value.problems] == [
        ("app/team: speech", f"labels.{key}") for key in labels
    ]


def test_a_static_method_raises_it_too():
    with pytest.raises(tpu.TpuValidationError, match="mount_path is"):
        tpu.StartupScript.mount_disk(mount_path="data")


def test_a_check_that_waits_for_synth_reads_the_same(stack):
    tpu.TpuBudget(stack, "budget", max_chips=2)
    tpu.TpuVm(stack, "tpu", accelerator_type="v6e-4")
    with pytest.raises(tpu.TpuValidationError, match="max_chips is 2"):
        tpu.TpuTesting.synth(stack)
    for synth in (stack.node.root.synth, lambda: cdktf.Testing.synth(stack, True)):
        with pytest.raises(tpu.TpuValidationError, match=r"\[BUDGET_EXCEEDED\] app/budget: max_c") as refusal:
            synth()
        assert (refusal.value.__cause__, refusal.value.__context__) == (None, None)


def test_a_warning_is_in_python_s_words(stack):
    tpu.TpuVm(stack, "tpu", accelerator_type="v9-8", runtime_version="v9-base")
    assert "accelerator_type" in [each.prop for each in tpu.TpuTesting.synth(stack).warnings]


def test_an_error_of_another_library_keeps_its_words_and_loses_its_javascript_trace(stack):
    with pytest.raises(RuntimeError, match="already a Construct") as error:
        tpu.TpuVm(stack, "provider", accelerator_type="v6e-4")
    assert (type(error.value), error.value.__cause__, error.value.__context__) == (RuntimeError, None, None)


WITHOUT_HELM = """
import sys
sys.modules["cdktf_cdktf_provider_helm"] = None
import cdktf, cdktf_google_tpu as tpu
stack = cdktf.TerraformStack(cdktf.Testing.app(), "app")
tpu.TpuProviders.add_google(stack, project="my-project", zone="us-east5-a")
tpu.TpuComputeClass(stack, "class", cluster=tpu.TpuCluster(stack, "cluster"), accelerator_type="v6e-4")
"""


def test_without_the_helm_provider_the_remedy_is_for_pip():
    result = subprocess.run([sys.executable, "-c", WITHOUT_HELM], capture_output=True, text=True, check=False)
    assert "[MISSING_PEER] app/class" in result.stderr
    assert 'Run `pip install "cdktf-cdktf-provider-helm~=12.1"`' in result.stderr


def test_a_patch_s_fields_keep_kubernetes_spelling(stack):
    pool = tpu.TpuNodePool(stack, "pool", cluster="training", accelerator_type="v6e-4")
    job = tpu.TpuJob(stack, "job", run_on=pool, image="python", deploy=False)
    with pytest.raises(tpu.TpuValidationError, match=r"spec.host_network .*`hostNetwork`.*newer_fields="):
        job.patch_pod({"spec": {"host_network": False}})
    job.patch("JobSet", {"spec": {"failurePolicy": {"maxRestarts": -1}}})
    with pytest.raises(tpu.TpuValidationError, match="JobSet.spec.failurePolicy.maxRestarts is -1"):
        tpu.TpuTesting.synth(stack)
