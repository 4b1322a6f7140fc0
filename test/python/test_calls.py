import inspect
import re
import subprocess
import sys

import cdktf_google_tpu as tpu


def test_an_attribute_has_its_own_class(stack):
    endpoint = tpu.TpuVm(stack, "tpu", accelerator_type="v6e-4").network_endpoints.get(0)
    assert isinstance(endpoint, tpu.NetworkEndpoint)


def test_a_property_can_be_set(stack, synthesized):
    tpu.TpuVm(stack, "tpu", accelerator_type="v6e-4").labels = {"team": "ml"}
    assert '"team": "ml"' in synthesized()


def test_a_subclass_can_override_what_the_library_calls(stack, synthesized):
    class Network(tpu.TpuNetwork):
        def node_block(self, key):
            return "10.9.9.8/29"

    network = Network(stack, "network")
    tpu.TpuNode(stack, "tpu", accelerator_type="v3-8", tensorflow_version="2.12.0", network=network)
    assert "10.9.9.8/29" in synthesized()


def test_help_shows_the_signature_and_the_docs():
    assert "capacity_options" in inspect.signature(tpu.QueuedResource.__init__).parameters
    assert "Secret Manager" in tpu.StartupScript.fetch_secret.__doc__
    assert tpu.TpuVm.worker_ips.__doc__


LATE_BINDINGS = """
import sys, cdktf, cdktf_google_tpu as tpu
stack = cdktf.TerraformStack(cdktf.Testing.app(), "app")
google = tpu.TpuProviders.add_google(stack, project="my-project", zone="us-east5-a")
google.add_override("request_timeout", "1m")
bucket = tpu.TpuBucket(stack, "bucket")
assert "cdktf_cdktf_provider_google" not in sys.modules
bucket.resource.put_versioning(enabled=True)
print(type(bucket.resource).__name__, tpu.TpuTesting.synth(stack).json)
"""


def test_a_generated_resource_loads_its_bindings_when_it_is_asked_for():
    printed = subprocess.check_output([sys.executable, "-c", LATE_BINDINGS], text=True)
    assert re.search(r'^StorageBucket .*"request_timeout".*"versioning"', printed, re.DOTALL)
