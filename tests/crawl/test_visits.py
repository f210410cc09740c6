def test_a_site_is_found(web, workspace):
    web.site("a.test")
    web.site("b.test", tls=None)
    workspace.zone("a.test", "b.test", "c.test")
    assert workspace.run().status.outcomes == {"nxdomain": 1, "indexed": 2}
