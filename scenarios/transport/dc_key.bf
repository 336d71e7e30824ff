badflow 1
# A DC target answers only requests that carry its access key.
needs dc
vary op = send, write, read
vary key value = right b.qkey, wrong b.qkey+1

a, b = pair type=dc timeout=8 retry=1
r = post_recv b
w = post a op=$op qkey=$value
settle
when key=right: expect w status=success
when key=wrong: expect w completions=1 unchanged=yes
when key=wrong: expect r completions=0
