"""The Code page without a browser: this process takes the place of the browser's worker."""

import json
from itertools import count

from gridsweep.engine.analysis.programs.setups import ProgramSetup
from gridsweep.engine.programs.running import run_source
from gridsweep.viewmodel.code.transfer import pack_recording
from tests.driver import Driver

_ids = count()


class CodeDriver(Driver):
    def __init__(self, assignment, **options):
        super().__init__(url=f"#page=code&assignment={assignment}", **options)

    @property
    def program(self):
        return self.payload["program"]

    def submit_program(self, source):
        self.source = source
        return self.send_event("submit_program", id=str(next(_ids)), text=source).run_jobs()

    def run_jobs(self, output=""):
        results = {
            key: [pack_recording(run_source(self.source, ProgramSetup.from_json(setup))), output]
            for key, setup in json.loads(self.program["setups"]).items()
        }
        self.send_event("report_results", id=self.program["submissionId"], results=results)
        return self.send_event(**self.program["verdictEvent"])
