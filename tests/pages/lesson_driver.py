"""A driver that reads a whole slide, and keeps the browser's storage."""

from tests.driver import Driver, flatten_blocks


class LessonDriver(Driver):
    @property
    def blocks(self):
        slide = self.payload["slide"] or {"boxes": [], "editor": []}
        lists = [self.payload[name] for name in ("controls", "results", "footer", "actions")]
        lists += [self.payload["drawer"], slide["boxes"], slide["editor"]]
        return [block for blocks in lists for block in flatten_blocks(blocks)]

    @property
    def answer_boxes(self):
        return [block for block in self.blocks if block["kind"] == "answer"]

    @property
    def slide_title(self):
        return next(block["text"] for block in self.blocks if block.get("style") == "headline")

    def step_lecture(self, offset=1):
        return self.send_event("step_lecture", offset=offset)


def open_lesson(name, slide=1, language="en"):
    return LessonDriver(url=f"?lang={language}#page=lessons&lesson={name}&slide={slide}")
