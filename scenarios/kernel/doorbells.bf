badflow 1
# More QPs and thread domains than there are doorbell registers all work, however the kernel hands those out.
needs virtual, mlx5
vary layout choices = dynamic "eager=no", static "static_uars=yes", no_blueflame "lacks=blueflame", \
  wide_lines "wide_cache_line=yes", oldest "commands=no_ioctl cqe_version_0=yes"
vary count variables = usual "env_uuars=16", few "env_uuars=2 env_fast_uuars=0", none "env_shut_up_bf=yes"

choose $choices
open_device $variables
domain = alloc_pd
queue = create_cq cqe=1024
repeat 20
  a, b = pair pd=domain cq=queue peer_cq=queue
  r = post_recv b
  w = post a flags=signaled|inline len=16
end
repeat 5
  td = alloc_td
  parent = parent_domain pd=domain td=td
  c, d = pair pd=parent
  post_recv d
  own = post c
end
settle
expect w status=success completions=20
expect own status=success completions=5
