import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from households.refusal import Refusal
from identification.methods import inception
from identification.methods.gaf_image import angular_field, blue_to_red, load_field
from identification.methods.gaf_inception import GafInception
from identification.methods.inception_weights import FILE_NAME, FOLDER_VARIABLE, REVISION, load_weights, weights_path
from tests.identification.sine_loads import ANGLE, library, sine_load


def python(code, **environment):
    result = subprocess.run([sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True)
    return result.stdout + result.stderr


def test_the_fields_are_the_sine_of_differences_and_the_cosine_of_sums():
    cycle = np.array([0.0, 1.0, 2.0])
    assert angular_field(cycle, "gadf", 3) == pytest.approx(np.array([[0, 1, 0], [-1, 0, 1], [0, -1, 0]]))
    assert angular_field(cycle, "gasf", 3) == pytest.approx(np.array([[1, 0, -1], [0, -1, 0], [-1, 0, 1]]))


def test_the_image_shows_only_the_non_active_current():
    expected = angular_field(np.sin(3 * ANGLE))
    assert load_field(sine_load(9, third_a=0.1)) == pytest.approx(expected, abs=1e-5)


def test_colours_run_from_blue_through_green_to_red():
    assert blue_to_red(np.array([-1.0, 0.0, 1.0])).argmax(axis=1).tolist() == [2, 1, 0]


def test_drawing_an_image_imports_neither_tensorflow_nor_scikit_learn():
    code = "import sys, identification.methods.gaf_image; print({'tensorflow', 'keras', 'sklearn'} & set(sys.modules))"
    assert python(code).strip() == "set()"


def test_the_pretrained_network_gives_the_features_that_timm_gives():
    row, column, channel = np.indices((299, 299, 3))
    features = inception.embed(((row * (channel + 1) + column * column // 50) % 256).astype(np.uint8))
    # From timm 1.0.32's inception_v3.tv_in1k on the same image.
    assert features[::256] == pytest.approx([0.0375, 0.0799, 0.7208, 0.2485, 0.0088, 0.3619, 0.5198, 0.2515], abs=1e-3)
    assert features.sum() == pytest.approx(658.19, abs=0.05)


@pytest.mark.parametrize("field", ["gadf", "gasf"])
def test_the_image_alone_tells_a_motor_from_a_power_supply(field):
    (loads, labels), (unseen, truth) = library(1), library(1, first_seed=50)
    model = GafInception(field, cycles=2, use_power=False).fit(loads[1:], labels[1:])
    assert model.predict(unseen[1:]).tolist() == truth[1:]


def test_power_tells_apart_heaters_whose_images_are_noise():
    peaks_a = [4, 8] * 4
    loads, labels = [sine_load(peak_a, seed=n) for n, peak_a in enumerate(peaks_a)], list(map(str, peaks_a))
    assert GafInception().fit(loads[:4], labels[:4]).predict(loads[4:]).tolist() == labels[4:]


def test_weights_come_from_the_named_folder(tmp_path, monkeypatch):
    (tmp_path / FILE_NAME).symlink_to(weights_path())
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    assert weights_path().parent == tmp_path
    assert load_weights()["fc.bias"].shape == (1000,)


@pytest.mark.parametrize(("content", "cause"), [(None, "does not exist"), (b"half a download", "is damaged")])
def test_missing_or_damaged_weights_are_refused(tmp_path, monkeypatch, content, cause):
    if content:
        (tmp_path / FILE_NAME).write_bytes(content)
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(Refusal, match=cause):
        load_weights()


def test_with_no_network_and_no_copy_the_refusal_names_the_remedy(tmp_path):
    code = "from identification.methods.inception_weights import load_weights; load_weights()"
    output = python(code, HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path), **{FOLDER_VARIABLE: ""})
    assert "Refusal" in output.splitlines()[-1]
    assert FOLDER_VARIABLE in output.splitlines()[-1]


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200)
        for name, value in {"X-Repo-Commit": REVISION, "ETag": '"weights"', "Content-Length": "1000"}.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(bytes(1000))


def test_the_first_use_downloads_with_progress_and_the_second_needs_no_network(tmp_path):
    code = (
        "from identification.methods.inception_weights import weights_path; print(weights_path(print).stat().st_size)"
    )
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever).start()
        where = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HUB_CACHE": str(tmp_path),
            FOLDER_VARIABLE: "",
        }
        first = python(code, **where)
        hub.shutdown()
    assert first.split() == ["1.0", "1000"]
    assert python(code, **where).split() == ["1000"]
