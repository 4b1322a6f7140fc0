import json
import tarfile
from importlib.resources import files

import pytest
from cdktf import TerraformOutput, TerraformResourceLifecycle
from constructs import Construct

import cdktf_google_tpu as tpu

SHAPE = {"accelerator_type": "v6e-4"}


def vm(prop):
    return lambda stack, items: tpu.TpuVm(stack, "tpu", **SHAPE, **{prop: items})


def request(prop):
    return lambda stack, items: tpu.QueuedResource(stack, "tpu", **{prop: items})


def conditions(prop):
    return lambda stack, items: tpu.TpuVm(stack, "tpu", **SHAPE, lifecycle={prop: items})


def pool(prop):
    return lambda stack, items: tpu.TpuNodePool(stack, "tpu", **SHAPE, cluster="training", **{prop: items})


def job(stack, **props):
    nodes = tpu.TpuCluster.from_existing(stack, "cluster", name="training").add_node_pool("pool", **SHAPE)
    return tpu.TpuJob(stack, "tpu", run_on=nodes, image="python:3.12", **props)


def mounts(stack, items):
    bucket = tpu.TpuBucket(stack, "bucket")
    job(stack, mounts=[{"bucket": bucket, **item} for item in items])


def volumes(stack, items):
    bucket = tpu.TpuBucket(stack, "bucket")
    job(stack, volumes=[{"storage": bucket, **item} for item in items], depends_on=[bucket])


def quotas(stack, items):
    cluster = tpu.TpuCluster.from_existing(stack, "cluster", name="training")
    nodes = cluster.add_node_pool("pool", **SHAPE)
    queues = tpu.TpuQueues(stack, "tpu", cluster=cluster, pools=[nodes])
    queues.add_team("speech", quotas=[{"pool": nodes, **item} for item in items])


def report(stack, items):
    tpu.TpuVm(stack, "tpu", **SHAPE)
    TerraformOutput(stack, "price", value=tpu.TpuReport.of(stack, rates=items).usd_per_hour)


CONDITION = {"condition": "${1 < 2}", "error_message": "It is wrong."}

# By prop: how to pass it, one item, and what the item leaves in the JSON.
LISTS = {
    "network_configs": (vm("network_configs"), {"enable_external_ips": True}, '"enable_external_ips": true'),
    "data_disks": (vm("data_disks"), {"source_disk": "corpus", "mode": "READ_ONLY"}, "/disks/corpus"),
    "capacity_options": (vm("capacity_options"), {"reservation_name": "research"}, '"research"'),
    "provisioners": (
        vm("provisioners"),
        {"type": "local-exec", "command": "true", "working_dir": "/srv"},
        '"working_dir": "/srv"',
    ),
    "precondition": (conditions("precondition"), CONDITION, '"error_message": "It is wrong."'),
    "postcondition": (conditions("postcondition"), CONDITION, '"error_message": "It is wrong."'),
    "node_specs": (request("node_specs"), {"node_id": "first", "node": SHAPE}, '"node_id": "first"'),
    "taints": (pool("taints"), {"key": "team", "value": "ml", "effect": "NO_EXECUTE"}, "NO_EXECUTE"),
    "maintenance_exclusions": (
        lambda stack, items: tpu.TpuCluster(stack, "tpu", maintenance_exclusions=items),
        {"start_time": "2098-01-01T00:00:00Z", "end_time": "2098-03-01T00:00:00Z"},
        '"end_time": "2098-03-01T00:00:00Z"',
    ),
    "mounts": (mounts, {"mount_path": "/data", "mount_options": ["only-dir=a"]}, "only-dir=a"),
    "volumes": (volumes, {"mount_path": "/data", "folder": "a"}, "only-dir=a"),
    "quotas": (quotas, {"chips": 4, "borrow_up_to": 12}, '"borrowingLimit": 12'),
    "rates": (report, {"generation": "v6e", "usd_per_chip_hour": 100}, '"value": 400'),
}


def types_in(package, name):
    (tarball,) = [each for each in (files(package) / "_jsii").iterdir() if each.name.startswith(name)]
    with tarfile.open(tarball) as archive:
        return json.load(archive.extractfile("package/.jsii"))["types"]


def structs_in(value, types):
    """The structs that a piece of an assembly refers to."""
    if isinstance(value, dict):
        own = [value["fqn"]] if types.get(value.get("fqn"), {}).get("datatype") else []
        return own + structs_in(list(value.values()), types)
    return [fqn for each in value for fqn in structs_in(each, types)] if isinstance(value, list) else []


def test_the_table_has_every_collection_of_structs_that_a_call_takes():
    own = types_in("cdktf_google_tpu", "cdktf-google-tpu@")
    types = own | types_in("cdktf", "cdktf@")
    calls = [
        call for each in own.values() for call in [each.get("initializer", {}), *each.get("methods", [])]
    ]
    inputs = [parameter for call in calls for parameter in call.get("parameters", [])]
    seen = set()
    for each in inputs:
        structs = structs_in(each["type"], types)
        for fqn in structs:
            if fqn not in seen:
                seen.add(fqn)
                inputs += types[fqn].get("properties", [])
                structs += types[fqn].get("interfaces", [])

    def is_collection_of_structs(reference):
        choices = reference.get("union", {}).get("types", [reference])
        return any("collection" in choice and structs_in(choice, types) for choice in choices)

    found = {each["name"].lower() for each in inputs if is_collection_of_structs(each["type"])}
    assert found == {prop.replace("_", "") for prop in [*LISTS, "secrets"]}


@pytest.mark.parametrize("prop", LISTS)
def test_a_dict_in_a_list_is_honoured(prop, stack, synthesized):
    build, item, expected = LISTS[prop]
    build(stack, [item])
    assert expected in synthesized()


@pytest.mark.parametrize("prop", LISTS)
def test_a_misspelt_key_in_a_list_is_refused(prop, stack):
    build, item, _ = LISTS[prop]
    key = list(item)[-1]
    with pytest.raises(tpu.TpuValidationError) as refusal:
        build(stack, [item | {f"{key}x": 7}])
    (problem,) = refusal.value.problems
    assert problem.code == "UNKNOWN_PROP"
    assert problem.message.endswith(f"{prop}[0].{key}x is 7. There is no such prop. Did you mean {key}?")


def test_a_dict_in_a_map_is_honoured_or_refused(stack, synthesized):
    with pytest.raises(tpu.TpuValidationError, match=r"secrets\.TOKEN\.kye is 'b'.* Did you mean key\?"):
        job(Construct(stack, "other"), secrets={"TOKEN": {"name": "a", "kye": "b"}})
    job(stack, secrets={"TOKEN": {"name": "a", "key": "b"}})
    assert '"secretKeyRef": {"key": "b", "name": "a"}' in synthesized()


def test_dicts_are_honoured_inside_structs_and_tuples(stack, synthesized):
    node = tpu.NodeConfig(**SHAPE, network_configs=({"can_ip_forward": True},), tags=("a", "b"))
    lifecycle = TerraformResourceLifecycle(precondition=[CONDITION])
    tpu.QueuedResource(stack, "tpu", node_specs=[tpu.NodeSpec(node=node)], lifecycle=lifecycle)
    for expected in ['"can_ip_forward": true', '"tags": ["a", "b"]', "It is wrong."]:
        assert expected in synthesized()


def test_a_dict_for_a_choice_of_structs_is_honoured(stack, synthesized):
    tpu.TpuVm(stack, "tpu", **SHAPE, connection={"type": "ssh", "host": "h", "bastion_host": "jump"})
    assert '"bastion_host": "jump"' in synthesized()


def test_every_mistake_is_reported_at_once_and_nothing_is_made(stack):
    specs = [
        {"node": {"acceleratorType": "v6e-4", "access_token": "hunter2"}},
        {"node": SHAPE, "multislice_params": {}},
        {"node": SHAPE | {"tags": 7}},
    ]
    with pytest.raises(tpu.TpuValidationError) as refusal:
        tpu.QueuedResource(stack, "tpu", node_specs=specs)
    assert [(each.code, each.path, each.prop) for each in refusal.value.problems] == [
        ("UNKNOWN_PROP", "app/tpu", "node_specs[0].node.acceleratorType"),
        ("UNKNOWN_PROP", "app/tpu", "node_specs[0].node.access_token"),
        ("MISSING_PROP", "app/tpu", "node_specs[1].multislice_params.node_count"),
        ("WRONG_TYPE", "app/tpu", "node_specs[2].node"),
    ]
    assert "Did you mean accelerator_type?" in str(refusal.value)
    assert "hunter2" not in str(refusal.value)
    assert stack.node.try_find_child("tpu") is None


def test_a_misspelt_keyword_is_refused(stack):
    with pytest.raises(TypeError, match="slice_cont is 2.* Did you mean slice_count") as refusal:
        tpu.QueuedResource(stack, "tpu", **SHAPE, slice_cont=2)
    assert isinstance(refusal.value, tpu.TpuValidationError)


def test_the_further_fields_of_a_subtype_are_refused(stack):
    with pytest.raises(tpu.TpuValidationError, match=r"boot_disk_config\.disk_type is 'pd-ssd'"):
        tpu.TpuVm(stack, "tpu", **SHAPE, boot_disk_config=tpu.ComputeBootDiskConfig(disk_type="pd-ssd"))


def test_a_map_keeps_its_keys_and_leaves_out_none(stack, synthesized):
    tpu.TpuVm(stack, "tpu", **SHAPE, metadata={"my_key": "a", "myKey": "b", "unset": None})
    assert '"metadata": {"myKey": "b", "my_key": "a"}' in synthesized()


def test_every_accelerator_type_can_be_given_by_enum():
    types = {each.name: tpu.Accelerator.of(each).accelerator_type for each in tpu.AcceleratorType}
    assert (types["V5E_4"], types["TPU7X_8"]) == ("v5litepod-4", "tpu7x-8")
    assert len(set(types.values())) == len(tpu.AcceleratorType)


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        (lambda stack, shape: tpu.TpuVm(stack, "tpu", **shape), '"v6e-4"'),
        (lambda stack, shape: tpu.QueuedResource(stack, "tpu", node_specs=[{"node": shape}]), '"v6e-4"'),
        (lambda stack, shape: tpu.TpuSlice(stack, "tpu", **shape), "ct6e-standard-4t"),
    ],
)
def test_a_construct_takes_an_accelerator_type_by_enum(build, expected, stack, synthesized):
    build(stack, {"accelerator_type": tpu.AcceleratorType.V6E_4})
    assert expected in synthesized()
