import numpy as np
from asking import ask
from onnx import TensorProto


def signal(*shape):
    return np.random.default_rng(shape).standard_normal(shape).astype(np.float32)


def joined(parts):
    return parts[..., 0] + np.complex64(1j) * parts[..., 1]


def split(values):
    return np.stack([values.real, values.imag], -1)


def bluestein_in_float32(x):
    n = np.arange(len(x), dtype=np.float32)
    chirp = np.exp(np.complex64(-1j * np.pi) * n * n / np.float32(len(x)))
    size = 1 << (2 * len(x)).bit_length()
    kernel = np.zeros(size, np.complex64)
    kernel[: len(x)], kernel[1 - len(x) :] = chirp.conj(), chirp.conj()[:0:-1]
    return chirp * np.fft.ifft(np.fft.fft(x * chirp, size) * np.fft.fft(kernel))[: len(x)]


def test_dft_holds_bluestein_when_one_value_dwarfs_the_rest():
    x = signal(2, 31, 2)
    x[1, 30] = 1e6
    y = ask("DFT", x).y
    computed = split(np.array([bluestein_in_float32(row) for row in joined(x)]))
    assert y.holds(computed).all()
    assert not y.holds(computed + 0.02)[0].any()


def test_dft_pads_along_the_axis_that_its_version_names():
    x = signal(2, 3, 4, 1)
    expected = split(np.fft.rfft(x[..., 0], 7, axis=1))
    assert ask("DFT", x, np.int64(7), onesided=1, opset=17).accepts(expected)


def test_a_one_sided_inverse_is_open_only_with_bins_past_the_middle():
    x = signal(2, 4, 2)
    x[0, 3] = 0
    y = ask("DFT", x, np.int64(5), onesided=1, inverse=1).y
    assert y.holds(np.fft.irfft(joined(x), 5)[..., None]).all()
    assert y.open.mean(axis=(1, 2)).tolist() == [0, 1]


def test_infinity_opens_only_its_own_transform():
    x = signal(2, 4, 1)
    x[0, 1] = np.inf
    assert ask("DFT", x).y.open.mean(axis=(1, 2)).tolist() == [1, 0]


def test_stft_of_a_complex_signal_drops_a_partial_frame():
    x, window = signal(2, 9, 2), signal(4)
    frames = np.stack([joined(x)[:, start : start + 4] for start in (0, 3)], 1)
    answer = ask("STFT", x, np.int64(3), window, onesided=0)
    assert answer.accepts(split(np.fft.fft(frames * window)))


def test_a_hamming_window_may_use_either_constant():
    y = ask("HammingWindow", np.int64(9), periodic=0, output_datatype=TensorProto.DOUBLE).y
    assert y.holds(np.hamming(9)).all()
    assert y.holds((25 - 21 * np.cos(np.pi * np.arange(9) / 4)) / 46).all()


def test_a_window_of_one_point_is_open():
    assert ask("HannWindow", np.int32(1)).y.open.all()


def test_mel_weights_hold_unrounded_triangles_and_are_zero_elsewhere():
    def mel(hertz):
        return 2595 * np.log10(1 + hertz / 700)

    corners, bins = np.linspace(mel(100), mel(3800), 12), mel(np.linspace(0, 4000, 65))
    triangles = [np.interp(bins, corners[band : band + 3], [0, 1, 0]) for band in range(10)]
    sizes = map(np.int64, (10, 128, 8000))
    y = ask("MelWeightMatrix", *sizes, np.float32(100), np.float32(3800)).y
    assert y.holds(np.transpose(triangles)).all()
    assert y.tight.mean() > 0.7
