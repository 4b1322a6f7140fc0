import subprocess

import pytest

from cdktf_google_tpu.testing import TpuEmulator


def test_the_emulator_ends_with_its_block():
    with TpuEmulator(step_ms=1, echoes_multislice_params=True, refuses_deletes_over_http=False) as emulator:
        assert (emulator.nodes, emulator.queued_resources) == ([], [])
    with pytest.raises(ConnectionRefusedError):
        emulator.control("state")


def test_a_refused_control_says_why():
    with TpuEmulator() as emulator, pytest.raises(ValueError, match='nothing is named "trainer"'):
        emulator.control("add_metadata", name="trainer", key="k", value="v")


def test_a_misspelt_option_is_refused():
    with pytest.raises(ValueError, match="--step-sm"):
        TpuEmulator(step_sm=1)


def test_the_wheel_has_the_command():
    assert "--step-ms" in subprocess.check_output(["tpu-emulator", "--help"], text=True)


def test_with_all_apis_the_environment_points_google_s_provider_at_it():
    with TpuEmulator(all_apis=True) as emulator:
        assert emulator.environment["GOOGLE_STORAGE_CUSTOM_ENDPOINT"].startswith(emulator.endpoint)
