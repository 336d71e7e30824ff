badflow 1
# Rings in huge pages may fill a page, share one, and go in any order, also if one cannot be protected from forks.
needs mlx5, model
vary first second = small large, large small

open_device env_cq_pages=huge
large = create_cq cqe=32767
small = create_cq cqe=600
kept = create_cq cqe=600
choose fail_fork=1
create_cq
choose fail_fork=1
create_cq cqe=32767
choose fail_fork=0
destroy $first
again = create_cq cqe=1500
destroy $second
a, b = pair cq=kept peer_cq=again
r = post_recv b
w = post a
settle
expect r status=success data=w
