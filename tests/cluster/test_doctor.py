from tests.support.server import engagecut, free_port


def test_a_sound_machine_passes(tmp_path):
    result = engagecut("doctor", "--data-dir", tmp_path)
    assert result.returncode == 0, result.stdout
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["ok"] * 6


def test_each_fault_is_named_and_no_password_is_shown(tmp_path):
    wrong = {
        "ENGAGECUT_DATABASE_URL": f"postgresql://user:sesame@127.0.0.1:{free_port()}/name",
        "ENGAGECUT_KAFKA": f"127.0.0.1:{free_port()}",
        "ENGAGECUT_HOST": "0.0.0.0",
        "ENGAGECUT_MEDIA_PORTS": "40000-40001",
    }
    result = engagecut("doctor", "--data-dir", tmp_path, env=wrong)
    assert result.returncode == 1
    assert result.stderr.strip() == "Error: Mend what failed above: database, bus, links, WebRTC."
    assert "sesame" not in result.stdout
