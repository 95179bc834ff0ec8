"""A driver that reads a whole slide, and keeps the browser's storage."""

from gridsweep.viewmodel.state.links import Link, encode_link
from gridsweep.viewmodel.state.settings import Settings
from tests.driver import Driver, flatten_blocks, load_world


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
    def listings(self):
        """Each listing's revealed lines, as plain text, by its style."""
        return {
            block["style"]: [
                " ".join(
                    f"{line['label']} {line['text']} {line['result']}".replace("*", "").split()
                )
                for line in block["lines"]
                if not line["isPending"]
            ]
            for block in self.blocks
            if block["kind"] == "listing"
        }

    @property
    def slide_title(self):
        return next(block["text"] for block in self.blocks if block.get("style") == "headline")

    def step_lecture(self, offset=1):
        return self.send_event("step_lecture", offset=offset)


def open_source(*slides, defaults=""):
    """A lesson that comes in a link."""
    source = "\n[[slides]]\n".join([f'format = 3\ntitle = "Mine"\n{defaults}', *slides])
    link = encode_link(Link(load_world("three-routes"), Settings(), {"source": source}))
    return LessonDriver(url=f"#page=lessons&lesson=shared&w={link}")


def reload_page(driver):
    return LessonDriver(url=driver.history[-1]["url"], storage=driver.storage)


def open_lesson(name, slide=1, language="en"):
    return LessonDriver(url=f"?lang={language}#page=lessons&lesson={name}&slide={slide}")
