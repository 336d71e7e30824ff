badflow 1
# A message that has taken a tag completes its buffer, though its QP is destroyed before an unsignalled removal.
needs mlx5, tag_matching, virtual

shared = create_srq max_tags=1
a, b = pair srq=shared
buffer = add_tag shared
post a tag=1
settle poll=no
destroy b
remove_tag buffer signaled=no
