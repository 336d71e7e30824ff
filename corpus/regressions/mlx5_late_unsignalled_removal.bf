badflow 1
# A message that has taken a tag completes its buffer, though an unsignalled removal comes before the poll.
needs mlx5, tag_matching, virtual

shared = create_srq max_tags=1
a, b = pair srq=shared
buffer = add_tag shared
settle
post a tag=1
settle poll=no
remove_tag buffer signaled=no
