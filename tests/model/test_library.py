"""Getting, listing and removing models, against a double of the hub."""

import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import tiny

FIRST = "Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF"
SECOND = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
BYTES = 100_000


def content(name):
    return random.Random(name).randbytes(BYTES)


@pytest.fixture
def publish(tmp_path, hub):
    """Puts a repository on the hub: the named files, or else a tiny safetensors model."""

    def publish(repository, *names, **behaviour):
        folder = tmp_path / "hub" / repository
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content(name))
        hub.script[repository] = {
            "folder": folder if names else tiny.llama(folder, shards=2),
            **behaviour,
        }
        return folder

    return publish


def ranges(hub):
    return [request["range"] for request in hub.requests if request["path"].startswith("/storage")]


def asked_for(hub, words):
    return any(words in request["path"] for request in hub.requests)


def test_the_first_choice_is_downloaded_and_then_needs_no_network(probe, hub, publish):
    sizes = ["fp16", "q2_k", "q3_k_m", "q4_0", "q4_k_m", "q5_0", "q5_k_m", "q8_0"]
    publish(FIRST, "README.md", *(f"qwen2.5-coder-1.5b-instruct-{size}.gguf" for size in sizes))
    probe.fails("not_found", "find")
    assert not hub.requests
    report = probe("fetch")
    chosen = "qwen2.5-coder-1.5b-instruct-q4_k_m.gguf"
    assert report["tasks"][f"Downloading {chosen}"] == [BYTES, BYTES]
    assert not report["notices"]
    assert [(file["name"], file["default"]) for file in report["files"]] == [(f"hf:{FIRST}", True)]
    hub.requests.clear()
    assert probe.path(None).read_bytes() == content(chosen)
    assert probe("find")["files"] == probe("list")["files"] == report["files"]
    assert not hub.requests


@pytest.mark.parametrize("refusal", [{"status": 403}, {"status": 404}, {"file_status": 403}])
def test_a_refusal_is_announced_and_remembered(probe, hub, publish, refusal):
    publish(FIRST, "q4_k_m.gguf", **refusal)
    publish(SECOND)
    report = probe("fetch")
    [notice] = report["notices"]
    assert FIRST in notice and SECOND in notice
    assert report["files"][0]["name"] == f"hf:{SECOND}"
    probe("remove", f"hf:{SECOND}")
    hub.requests.clear()
    assert not probe("fetch")["notices"]
    assert not asked_for(hub, FIRST)


def test_pulling_the_first_choice_later_makes_it_the_default(probe, publish):
    publish(SECOND)
    probe("fetch")
    publish(FIRST, "q4_k_m.gguf")
    probe("fetch", f"hf:{FIRST}")
    assert {file["name"]: file["default"] for file in probe("list")["files"]} == {
        f"hf:{FIRST}": True,
        f"hf:{SECOND}": False,
    }


@pytest.mark.parametrize(
    "failure, code",
    [
        ({"status": 503}, "download_failed"),
        ({"status": 429}, "download_failed"),
        ({"drop_after": 0}, "network_error"),
    ],
)
def test_a_passing_failure_does_not_settle_for_the_second_choice(
    probe, hub, publish, failure, code
):
    publish(FIRST, "q4_k_m.gguf", **failure)
    publish(SECOND)
    probe.fails(code, "fetch")
    assert not asked_for(hub, SECOND)
    publish(FIRST, "q4_k_m.gguf")
    assert probe("fetch")["files"][0]["name"] == f"hf:{FIRST}"


def test_a_hub_that_refuses_everything_is_not_remembered(probe, publish):
    assert "HF_TOKEN" in probe.fails("download_failed", "fetch")
    publish(FIRST, "q4_k_m.gguf")
    assert probe("fetch")["files"][0]["name"] == f"hf:{FIRST}"


def test_safetensors_are_imported_and_not_kept(probe, publish):
    publish("a/b")
    assert probe("generate", "hf:a/b", texts=["the"], max_tokens=2)["replies"]
    assert sorted(path.name for path in probe.path("hf:a/b").parent.iterdir()) == [
        "about.json",
        "model.gguf",
    ]


def test_another_architecture_is_refused_before_its_weights_are_downloaded(probe, hub, publish):
    tiny.edit(publish("a/b") / "config.json", lambda config: config.update(model_type="t5"))
    assert "t5" in probe.fails("unsupported", "fetch", "hf:a/b")
    assert not ranges(hub)
    assert not list(probe.models.rglob("*.json"))


def test_a_broken_connection_resumes(probe, hub, publish):
    publish("a/b", "m.gguf", drop_after=40_000, fail_times=2)
    assert probe.path("hf:a/b").read_bytes() == content("m.gguf")
    assert ranges(hub) == ["", "bytes=40000-", "bytes=80000-"]


@pytest.mark.parametrize("change", ["none", "no ranges", "new revision"])
def test_a_cancelled_download_resumes_in_the_next_run(probe, hub, publish, change):
    folder = publish("a/b", "m.gguf", drop_after=10_000)
    probe.fails("cancelled", "fetch", "hf:a/b", cancel_at="Downloading")
    probe.fails("not_found", "find", "hf:a/b")
    publish("a/b", "m.gguf", no_ranges=change == "no ranges")
    if change == "new revision":
        (folder / "m.gguf").write_bytes(content("other"))
    assert probe.path("hf:a/b").read_bytes() == (folder / "m.gguf").read_bytes()
    assert ranges(hub)[1].startswith("bytes=")


def test_a_wrong_checksum_is_discarded(probe, publish):
    publish("a/b", "m.gguf", corrupt=True)
    assert "checksum" in probe.fails("download_failed", "fetch", "hf:a/b")
    assert not list(probe.models.rglob("*.gguf"))


def test_a_file_longer_than_listed_is_cut_off(probe, publish):
    publish("a/b", "m.gguf", extra=[{"type": "file", "path": "m.gguf", "size": 10}])
    assert "more of m.gguf" in probe.fails("download_failed", "fetch", "hf:a/b/m.gguf")


def test_a_copy_that_was_cut_short_is_fetched_again(probe, publish):
    publish("a/b", "m.gguf")
    probe.path("hf:a/b").write_bytes(b"GGUF")
    assert probe.path("hf:a/b").read_bytes() == content("m.gguf")


def test_several_processes_download_once(probe, hub, publish):
    publish("a/b", "m.gguf", delay=0.3)
    with ThreadPoolExecutor() as pool:
        paths = list(pool.map(probe.path, ["hf:a/b"] * 3))
    assert {path.read_bytes() for path in paths} == {content("m.gguf")}
    assert ranges(hub) == [""]


def test_the_token_goes_to_the_hub_and_not_to_its_storage(probe, hub, publish):
    publish("a/b", "m.gguf", token="hf_secret")
    assert "HF_TOKEN" in probe.fails("download_failed", "fetch", "hf:a/b")
    probe.env["HF_TOKEN"] = "hf_secret"
    probe("fetch", "hf:a/b")
    assert [request["token"] for request in hub.requests if "/storage" in request["path"]] == [""]


@pytest.mark.parametrize(
    "names, chosen",
    [
        (["m.Q8_0.gguf", "m.Q4_K_M-imatrix.gguf", "m.Q4_K_M.gguf"], "m.Q4_K_M.gguf"),
        (["mmproj-Q4_K_M.gguf", "m-f16.gguf", "m-Q8_0.gguf"], "m-Q8_0.gguf"),
        (
            ["q4_k_m-00001-of-00002.gguf", "q4_k_m-00002-of-00002.gguf", "q4_k_m.gguf"],
            "q4_k_m.gguf",
        ),
        (["only/one.gguf"], "only/one.gguf"),
    ],
)
def test_the_usual_size_is_chosen(probe, publish, names, chosen):
    publish("a/b", *names)
    assert probe.path("hf:a/b").read_bytes() == content(chosen)


def test_a_model_in_parts_gets_every_part(probe, publish):
    names = [f"Q4_K_M/big-0000{part}-of-00002.gguf" for part in (1, 2)]
    publish("a/b", *names)
    first = probe.path("hf:a/b")
    second = first.with_name(first.name.replace("00001", "00002"))
    assert [first.read_bytes(), second.read_bytes()] == [content(name) for name in names]


def test_without_a_usual_size_the_files_are_offered(probe, publish):
    publish("a/b", "iq1.gguf", "iq2.gguf")
    assert "iq1.gguf, iq2.gguf" in probe.fails("bad_model", "fetch", "hf:a/b")
    assert "iq1.gguf, iq2.gguf" in probe.fails("not_found", "fetch", "hf:a/b/iq3.gguf")
    assert probe.path("hf:a/b/iq2.gguf").read_bytes() == content("iq2.gguf")


def test_hostile_names_in_a_listing_are_passed_over(probe, hub, publish, tmp_path):
    starts = ["../", "x/../../", f"{tmp_path}/", "\x1b[2J", "a\r\n", "?x=", "%2e%2e/", "x" * 5000]
    extra = [{"type": "file", "path": f"{start}Q4_K_M.gguf", "size": 1} for start in starts]
    publish("a/b", "m.gguf", extra=[*extra, {"type": "file"}, 7])
    assert probe.path("hf:a/b").read_bytes() == content("m.gguf")
    assert not asked_for(hub, "Q4_K_M")


@pytest.mark.parametrize("name", ["hf:", "hf:a", "hf:a/", "hf:../b", "hf:a/b/../c", "hf:a/b?c"])
def test_a_malformed_name_asks_the_hub_nothing(probe, hub, name):
    assert "hf:OWNER/REPO" in probe.fails("usage", "fetch", name)
    assert not hub.requests


def test_the_users_own_files_are_used_in_place_and_never_removed(probe, tmp_path):
    file = tmp_path / "mine.gguf"
    assert "mine.gguf" in probe.fails("not_found", "fetch", file)
    file.write_bytes(b"GGUF")
    assert probe.path(file) == file
    probe.fails("usage", "remove", file)
    folder = tiny.llama(tmp_path / "mine")
    assert "folder" in probe.fails("bad_model", "fetch", folder / "model.safetensors")
    copy = probe.path(folder)
    probe("remove", folder)
    assert file.exists() and (folder / "model.safetensors").exists() and not copy.exists()
    probe.fails("not_found", "remove", folder)


def test_an_import_outlives_its_folder(probe, tmp_path):
    folder = tiny.llama(tmp_path / "mine")
    copy = probe.path(folder)
    shutil.rmtree(folder)
    [listed] = probe("list")["files"]
    assert probe.path(listed["name"]) == copy
    probe("remove", listed["name"])
    assert not probe("list")["files"]
