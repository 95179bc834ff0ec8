import struct
from base64 import b64encode

# The index of the picture that is nearest to the video's last frame, by squared error.
MATCH_LAST_FRAME = """async ([videoData, ...pictureData]) => {
  const decodeBlob = (text) => new Blob([Uint8Array.fromBase64(text)]);
  const readPixels = (source) => {
    const context = new OffscreenCanvas(200, 60).getContext("2d");
    context.imageSmoothingQuality = "high";
    context.drawImage(source, 0, 0, 200, 60);
    return context.getImageData(0, 0, 200, 60).data;
  };
  const video = Object.assign(document.createElement("video"), { muted: true });
  video.src = URL.createObjectURL(decodeBlob(videoData));
  await Promise.all([video.play(), new Promise((resolve) => (video.onended = resolve))]);
  const frame = readPixels(video);
  const errors = [];
  for (const data of pictureData) {
    const pixels = readPixels(await createImageBitmap(decodeBlob(data)));
    errors.push(pixels.reduce((sum, value, i) => sum + (value - frame[i]) ** 2, 0));
  }
  return errors.indexOf(Math.min(...errors));
}"""


def test_video_ends_on_last_sweep(open_app):
    app = open_app("S......G", gamma=0.99)
    app.press_button("Share")
    pictures = []
    for step in (0, 2, 5, 6, 8):
        app.get_slider("Timeline").fill(str(step))
        app.expect_step(step)
        pictures.append(app.download_file("Picture"))
    app.press_button("More")
    with app.page.expect_download() as download:
        app.get_button("The run as a video").click()
        app.get_slider("Timeline").fill("2")  # using the board meanwhile does not cut it short
    files = [download.value.path().read_bytes(), *pictures]
    assert app.page.evaluate(MATCH_LAST_FRAME, [b64encode(file).decode() for file in files]) == 4


def test_png_is_high_resolution_and_its_caption_names_gamma(open_app):
    apps = [open_app("S..G", gamma=gamma, frame=0) for gamma in (0.3, 0.6)]
    for app in apps:
        app.press_button("Share")
    first, second = (app.download_file("Picture") for app in apps)
    assert first.startswith(b"\x89PNG")
    assert struct.unpack(">I", first[16:20])[0] > 2000
    assert apps[0].read_board() == apps[1].read_board()
    assert first != second
