# shellcheck shell=bash disable=SC2154  # $badflow is the caller's
# Runs rdma-core's own Python tests on a virtual NIC. They are in ./tests, and Debian's Python has
# the modules that they need.

# upstream DEVICE [TEST]...: prints "RESULT NAME" for each test, and its log to DEVICE.log. efa_0 and
# mlx5_0 are those of a guest.
upstream() {
	local around=(timeout 300 "$badflow" exec -d "$1")
	[[ $1 == virt_* ]] || around=("$badflow" guest --nic "${1%_0}" --timeout 60m --console "$1.console")
	BADFLOW_FABRIC=upstream-$$ "${around[@]}" -- /usr/bin/python3 -c '
import random, sys, unittest
sys.path[:0] = [".", "tests"]
device, names = sys.argv[1], sys.argv[2:]
sys.argv[1:] = ["--dev", device]
import tests, args_parser
args_parser.parser.parse_args()

class Result(unittest.TextTestResult):
    def startTest(self, test):
        super().startTest(test)
        self.outcome = "fail"
        random.seed(1)
    def addSuccess(self, test):
        self.outcome = "pass"
    def addSkip(self, test, reason):
        self.outcome = "skip"
    def stopTest(self, test):
        print(self.outcome, test.id()[len("tests."):], flush=True)

loader = unittest.TestLoader()
suite = loader.loadTestsFromNames(["tests." + n for n in names]) if names else loader.loadTestsFromModule(tests)
sys.exit(not unittest.TextTestRunner(resultclass=Result).run(suite).wasSuccessful())
' "$@" 2>"$1.log"
}
