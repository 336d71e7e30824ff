badflow 1
# A batch that is aborted or refused is taken back, and leaves the requests of another thread alone.
vary how api finish sges = aborted wr abort 1, refused wr complete a.max_send_sge+1, cut post_send complete a.max_send_sge+1
when how!=cut: needs wr_api

a, b = pair
repeat 2: post_recv b
parallel
  batch a api=$api finish=$finish
    post a
    post a sges=$sges
  end
  w = post a
end
settle
expect w status=success
