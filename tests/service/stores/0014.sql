BEGIN TRANSACTION;
CREATE TABLE acceptances (
	id INTEGER NOT NULL, 
	project_id INTEGER NOT NULL, 
	comparison_id INTEGER NOT NULL, 
	reason TEXT NOT NULL, 
	regressions JSON NOT NULL, 
	created_at DATETIME NOT NULL, withdrawn_at DATETIME, 
	CONSTRAINT pk_acceptances PRIMARY KEY (id), 
	CONSTRAINT fk_acceptances_project_id FOREIGN KEY(project_id) REFERENCES projects (id)
);
INSERT INTO "acceptances" VALUES(1,1,1,'more lights','[{"metric": "occupancy", "shader": "a.spv", "entry_point": "compute main", "gpu": "navi21", "base": 16.0, "head": 10.0, "change": "16 -> 10 (-37.5%)"}, {"metric": "occupancy", "shader": "a.spv", "entry_point": "compute main", "gpu": "model:gfx9", "base": 10.0, "head": 5.0, "change": "10 -> 5 (-50.0%)"}, {"metric": "instructions", "shader": "a.spv", "entry_point": "compute main", "gpu": "navi21", "base": 26.0, "head": 170.0, "change": "26 -> 170 (+553.8%)"}, {"metric": "instructions", "shader": "a.spv", "entry_point": "compute main", "gpu": "model:gfx9", "base": 18.0, "head": 155.0, "change": "18 -> 155 (+761.1%)"}, {"metric": "cycles", "shader": "a.spv", "entry_point": "compute main", "gpu": "model:gfx9", "base": 675.0, "head": 983.0, "change": "675 -> 983 (+45.6%)"}, {"metric": "cycles", "shader": "a.spv", "entry_point": "compute main", "gpu": "navi21", "base": 695.0, "head": 875.0, "change": "695 -> 875 (+25.9%)"}]','2026-12-31 06:26:36.573960',NULL);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0014');
CREATE TABLE bisections (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	good_run_id INTEGER NOT NULL, 
	bad_run_id INTEGER NOT NULL, 
	cause TEXT NOT NULL, 
	is_searching BOOLEAN NOT NULL, 
	"plan" JSON NOT NULL, 
	answer JSON NOT NULL, 
	command TEXT, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT uq_bisections_good_run_id_bad_run_id UNIQUE (good_run_id, bad_run_id), 
	FOREIGN KEY(good_run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	FOREIGN KEY(bad_run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "bisections" VALUES(1,2,3,'gate',0,'{"run_ids": [2, 3], "wanted": {"metric": "occupancy", "phase": null, "shader": "a.spv"}, "policy": {"thresholds": {}, "time": {"enabled": true, "total_percent": 3.0, "pass_percent": 15.0, "shader_percent": 30.0, "shader_pass_percent": 100.0, "max_rounds": 20}, "allow_missing": false, "max_measured_shaders": 1000, "accept": []}, "comparisons": {"2:3": 1}, "trials": {}}','{"outcome": "found", "headline": "Commit c3 worsens occupancy for navi21 against c2 on 1 shader (a.spv): 16 -> 10 (-37.5%).", "good": "c2", "bad": "c3", "commit": "c3", "last_good": "c2", "candidates": ["c3"], "regression": {"metric": "occupancy", "phase": null, "shader": "a.spv", "target": null, "entry_point": "compute main", "gpu": "navi21", "pipeline": null, "feature": null, "scope": null, "base": 16.0, "head": 10.0, "change": "16 -> 10 (-37.5%)", "examples": [], "also_seen": [], "also_in_base": false, "accepted": "more lights"}, "share": 1.0, "comparison_id": 1, "steps": [{"base": "c2", "commit": "c3", "verdict": "bad", "reason": null, "comparison_id": 1}]}',NULL,'2026-12-31 09:14:30.687815');
CREATE TABLE blobs (
	digest VARCHAR(64) NOT NULL, 
	size INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	data BLOB NOT NULL, 
	CONSTRAINT pk_blobs PRIMARY KEY (digest)
);
INSERT INTO "blobs" VALUES('218772764c53083ae1d3f857db973501bb570c89e41f553336e5634e16764427',636,'2026-12-31 06:26:26.826965',X'030223070006010000000000180000000000000011000200010000000E00030000000000010000000F00060005000000010000006D61696E0000000002000000100006000100000011000000010000000100000001000000470003000300000002000000480005000300000000000000230000000000000047000400020000002200000000000000470004000200000021000000000000001300020004000000210003000500000004000000150004000600000020000000000000001E000300030000000600000020000400070000000C0000000300000020000400080000000C000000060000003B00040007000000020000000C0000002B0004000600000009000000000000002B000400060000000A000000010000002B000400060000000B000000070000003600050004000000010000000000000005000000F80002000C00000041000500080000000D0000000200000009000000EA000700060000000E0000000D0000000A000000090000000B000000EA000700060000000F0000000D0000000A000000090000000B000000EA00070006000000100000000D0000000A000000090000000B000000EA00070006000000110000000D0000000A000000090000000B000000EA00070006000000120000000D0000000A000000090000000B000000E500070006000000130000000D0000000A000000090000000F000000E500070006000000140000000D0000000A0000000900000010000000E500070006000000150000000D0000000A0000000900000011000000E500070006000000160000000D0000000A00000009000000120000008000050006000000170000000E0000000B0000003E0003000D00000017000000FD00010038000100');
INSERT INTO "blobs" VALUES('42141b44bdb81f612d689e954bdeb618d0a38276f61a073690e363a78c020410',468,'2026-12-31 06:26:26.826965',X'030223070006010000000000120000000000000011000200010000000E00030000000000010000000F00060005000000010000006D61696E0000000002000000100006000100000011000000010000000100000001000000470003000300000002000000480005000300000000000000230000000000000047000400020000002200000000000000470004000200000021000000000000001300020004000000210003000500000004000000150004000600000020000000000000001E000300030000000600000020000400070000000C0000000300000020000400080000000C000000060000003B00040007000000020000000C0000002B0004000600000009000000000000002B000400060000000A000000010000002B000400060000000B000000070000003600050004000000010000000000000005000000F80002000C00000041000500080000000D0000000200000009000000EA000700060000000E0000000D0000000A000000090000000B000000EA000700060000000F0000000D0000000A000000090000000B000000E500070006000000100000000D0000000A000000090000000F0000008000050006000000110000000E0000000B0000003E0003000D00000011000000FD00010038000100');
INSERT INTO "blobs" VALUES('939f47270cb1882889690893597f86eff4836297c77c069a8afde7c43e6f89ef',2652,'2026-12-31 06:26:30.585661',X'030223070006010000000000600000000000000011000200010000000E00030000000000010000000F00060005000000010000006D61696E0000000002000000100006000100000011000000010000000100000001000000470003000300000002000000480005000300000000000000230000000000000047000400020000002200000000000000470004000200000021000000000000001300020004000000210003000500000004000000150004000600000020000000000000001E000300030000000600000020000400070000000C0000000300000020000400080000000C000000060000003B00040007000000020000000C0000002B0004000600000009000000000000002B000400060000000A000000010000002B000400060000000B000000070000003600050004000000010000000000000005000000F80002000C00000041000500080000000D0000000200000009000000EA000700060000000E0000000D0000000A000000090000000B000000EA000700060000000F0000000D0000000A000000090000000B000000EA00070006000000100000000D0000000A000000090000000B000000EA00070006000000110000000D0000000A000000090000000B000000EA00070006000000120000000D0000000A000000090000000B000000EA00070006000000130000000D0000000A000000090000000B000000EA00070006000000140000000D0000000A000000090000000B000000EA00070006000000150000000D0000000A000000090000000B000000EA00070006000000160000000D0000000A000000090000000B000000EA00070006000000170000000D0000000A000000090000000B000000EA00070006000000180000000D0000000A000000090000000B000000EA00070006000000190000000D0000000A000000090000000B000000EA000700060000001A0000000D0000000A000000090000000B000000EA000700060000001B0000000D0000000A000000090000000B000000EA000700060000001C0000000D0000000A000000090000000B000000EA000700060000001D0000000D0000000A000000090000000B000000EA000700060000001E0000000D0000000A000000090000000B000000EA000700060000001F0000000D0000000A000000090000000B000000EA00070006000000200000000D0000000A000000090000000B000000EA00070006000000210000000D0000000A000000090000000B000000EA00070006000000220000000D0000000A000000090000000B000000EA00070006000000230000000D0000000A000000090000000B000000EA00070006000000240000000D0000000A000000090000000B000000EA00070006000000250000000D0000000A000000090000000B000000EA00070006000000260000000D0000000A000000090000000B000000EA00070006000000270000000D0000000A000000090000000B000000EA00070006000000280000000D0000000A000000090000000B000000EA00070006000000290000000D0000000A000000090000000B000000EA000700060000002A0000000D0000000A000000090000000B000000EA000700060000002B0000000D0000000A000000090000000B000000EA000700060000002C0000000D0000000A000000090000000B000000EA000700060000002D0000000D0000000A000000090000000B000000EA000700060000002E0000000D0000000A000000090000000B000000EA000700060000002F0000000D0000000A000000090000000B000000EA00070006000000300000000D0000000A000000090000000B000000EA00070006000000310000000D0000000A000000090000000B000000EA00070006000000320000000D0000000A000000090000000B000000EA00070006000000330000000D0000000A000000090000000B000000EA00070006000000340000000D0000000A000000090000000B000000EA00070006000000350000000D0000000A000000090000000B000000EA00070006000000360000000D0000000A000000090000000B000000E500070006000000370000000D0000000A000000090000000F000000E500070006000000380000000D0000000A0000000900000010000000E500070006000000390000000D0000000A0000000900000011000000E5000700060000003A0000000D0000000A0000000900000012000000E5000700060000003B0000000D0000000A0000000900000013000000E5000700060000003C0000000D0000000A0000000900000014000000E5000700060000003D0000000D0000000A0000000900000015000000E5000700060000003E0000000D0000000A0000000900000016000000E5000700060000003F0000000D0000000A0000000900000017000000E500070006000000400000000D0000000A0000000900000018000000E500070006000000410000000D0000000A0000000900000019000000E500070006000000420000000D0000000A000000090000001A000000E500070006000000430000000D0000000A000000090000001B000000E500070006000000440000000D0000000A000000090000001C000000E500070006000000450000000D0000000A000000090000001D000000E500070006000000460000000D0000000A000000090000001E000000E500070006000000470000000D0000000A000000090000001F000000E500070006000000480000000D0000000A0000000900000020000000E500070006000000490000000D0000000A0000000900000021000000E5000700060000004A0000000D0000000A0000000900000022000000E5000700060000004B0000000D0000000A0000000900000023000000E5000700060000004C0000000D0000000A0000000900000024000000E5000700060000004D0000000D0000000A0000000900000025000000E5000700060000004E0000000D0000000A0000000900000026000000E5000700060000004F0000000D0000000A0000000900000027000000E500070006000000500000000D0000000A0000000900000028000000E500070006000000510000000D0000000A0000000900000029000000E500070006000000520000000D0000000A000000090000002A000000E500070006000000530000000D0000000A000000090000002B000000E500070006000000540000000D0000000A000000090000002C000000E500070006000000550000000D0000000A000000090000002D000000E500070006000000560000000D0000000A000000090000002E000000E500070006000000570000000D0000000A000000090000002F000000E500070006000000580000000D0000000A0000000900000030000000E500070006000000590000000D0000000A0000000900000031000000E5000700060000005A0000000D0000000A0000000900000032000000E5000700060000005B0000000D0000000A0000000900000033000000E5000700060000005C0000000D0000000A0000000900000034000000E5000700060000005D0000000D0000000A0000000900000035000000E5000700060000005E0000000D0000000A000000090000003600000080000500060000005F0000000E0000000B0000003E0003000D0000005F000000FD00010038000100');
INSERT INTO "blobs" VALUES('47223c6dfe885f777f81da5f5abe58445ee2055aecb54a4393e7124d59046055',32,'2026-12-31 06:26:32.869894',X'2376657273696F6E203435300A766F6964206D61696E2829207B20783B207D0A');
INSERT INTO "blobs" VALUES('7175dfe72ea3a5552f806ee67fe9ccaa61d1ee82ec1eff072b12e80e93d659aa',207,'2026-12-31 06:26:32.869894',X'2376657273696F6E203435300A23657874656E73696F6E20474C5F6D6164655F7570203A207761726E0A6C61796F7574286C6F63616C5F73697A655F78203D2036342920696E3B0A6C61796F757428636F6E7374616E745F6964203D20302920636F6E73742075696E74204E203D20313B0A6C61796F75742862696E64696E67203D203029206275666665722042207B2075696E7420765B5D3B207D3B0A766F6964206D61696E2829207B20765B676C5F4C6F63616C496E766F636174696F6E496E6465785D202A3D204E3B207D0A');
INSERT INTO "blobs" VALUES('feba4f3e90356af2fecd38e872b130a56cf502b89c7de5415a467c9419ede58a',832,'2026-12-31 06:26:33.951347',X'03022307000001000B000D001A0000000000000011000200010000000B00060001000000474C534C2E7374642E343530000000000E00030000000000010000000F00060005000000040000006D61696E000000000E0000001000060004000000110000004000000001000000010000000300030002000000C201000004000A00474C5F474F4F474C455F6370705F7374796C655F6C696E655F646972656374697665000004000800474C5F474F4F474C455F696E636C7564655F6469726563746976650005000400040000006D61696E0000000005000300080000004200000006000400080000000000000076000000050003000A00000000000000050008000E000000676C5F4C6F63616C496E766F636174696F6E496E6465780005000300100000004E000000470004000700000006000000040000004700030008000000030000004800050008000000000000002300000000000000470004000A0000002100000000000000470004000A0000002200000000000000470004000E0000000B0000001D0000004700040010000000010000000000000047000400190000000B000000190000001300020002000000210003000300000002000000150004000600000020000000000000001D00030007000000060000001E0003000800000007000000200004000900000002000000080000003B000400090000000A00000002000000150004000B00000020000000010000002B0004000B0000000C00000000000000200004000D00000001000000060000003B0004000D0000000E000000010000003200040006000000100000000100000020000400110000000200000006000000170004001600000006000000030000002B0004000600000017000000400000002B0004000600000018000000010000002C00060016000000190000001700000018000000180000003600050002000000040000000000000003000000F8000200050000003D000400060000000F0000000E0000004100060011000000120000000A0000000C0000000F0000003D00040006000000130000001200000084000500060000001400000013000000100000004100060011000000150000000A0000000C0000000F0000003E0003001500000014000000FD00010038000100');
INSERT INTO "blobs" VALUES('d7ca5c39b0be9aa7b90e996095347ee699c6629d12af8504652cf76d23590ff5',130,'2026-12-31 09:22:51.692943',X'504B0304140000000000D94A9F5D1D9DFB040A0000000A0000000B00000066696C65732F63632E736823212F62696E2F73680A504B01021403140000000000D94A9F5D1D9DFB040A0000000A0000000B000000000000000000000080010000000066696C65732F63632E7368504B0506000000000100010039000000330000000000');
INSERT INTO "blobs" VALUES('e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855',0,'2026-12-31 09:22:51.712690',X'');
INSERT INTO "blobs" VALUES('df3f619804a92fdb4057192dc43dd748ea778adc52bc498ce80524c014b81119',4,'2026-12-31 09:25:29.069774',X'00000000');
INSERT INTO "blobs" VALUES('f58869b0812e30335568566c2c8998910fd3f15ba8e3599dc78aea4f9e0cafac',775,'2026-12-31 09:25:29.069774',X'4F704361706162696C697479205368616465720A4F704D656D6F72794D6F64656C204C6F676963616C20474C534C3435300A4F70456E747279506F696E7420474C436F6D7075746520256D61696E20226D61696E2220256275666665720A4F70457865637574696F6E4D6F646520256D61696E204C6F63616C53697A652031203120310A4F704465636F726174652025626C6F636B20426C6F636B0A4F704D656D6265724465636F726174652025626C6F636B2030204F666673657420300A4F704465636F7261746520256275666665722044657363726970746F7253657420300A4F704465636F7261746520256275666665722042696E64696E6720300A25766F6964203D204F7054797065566F69640A2566756E6374696F6E203D204F705479706546756E6374696F6E2025766F69640A2575696E74203D204F7054797065496E7420333220300A25626C6F636B203D204F7054797065537472756374202575696E740A25626C6F636B5F706F696E746572203D204F7054797065506F696E7465722053746F726167654275666665722025626C6F636B0A2575696E745F706F696E746572203D204F7054797065506F696E7465722053746F72616765427566666572202575696E740A25627566666572203D204F705661726961626C652025626C6F636B5F706F696E7465722053746F726167654275666665720A257A65726F203D204F70436F6E7374616E74202575696E7420300A25736576656E203D204F70436F6E7374616E74202575696E7420370A256D61696E203D204F7046756E6374696F6E2025766F6964204E6F6E65202566756E6374696F6E0A25656E747279203D204F704C6162656C0A256669656C64203D204F70416363657373436861696E202575696E745F706F696E746572202562756666657220257A65726F0A256F6C64203D204F704C6F6164202575696E7420256669656C640A256E6577203D204F7049416464202575696E7420256F6C642025736576656E0A4F7053746F726520256669656C6420256E65770A4F7052657475726E0A4F7046756E6374696F6E456E640A');
INSERT INTO "blobs" VALUES('50bbbcad8f5000a93400afb13029392e342e54d97b997d7a9465e37564cd4880',384,'2026-12-31 09:25:29.756717',X'0302230700060100000000000F0000000000000011000200010000000E00030000000000010000000F00060005000000010000006D61696E0000000002000000100006000100000011000000010000000100000001000000470003000300000002000000480005000300000000000000230000000000000047000400020000002200000000000000470004000200000021000000000000001300020004000000210003000500000004000000150004000600000020000000000000001E000300030000000600000020000400070000000C0000000300000020000400080000000C000000060000003B00040007000000020000000C0000002B0004000600000009000000000000002B000400060000000A000000070000003600050004000000010000000000000005000000F80002000B00000041000500080000000C00000002000000090000003D000400060000000D0000000C00000080000500060000000E0000000D0000000A0000003E0003000C0000000E000000FD00010038000100');
CREATE TABLE buffer_blobs (
	run_id INTEGER NOT NULL, 
	job_id INTEGER NOT NULL, 
	digest VARCHAR(64) NOT NULL, 
	PRIMARY KEY (run_id, job_id, digest), 
	FOREIGN KEY(run_id, job_id) REFERENCES jobs (run_id, id) ON DELETE CASCADE, 
	FOREIGN KEY(digest) REFERENCES blobs (digest)
);
INSERT INTO "buffer_blobs" VALUES(4,2,'7175dfe72ea3a5552f806ee67fe9ccaa61d1ee82ec1eff072b12e80e93d659aa');
INSERT INTO "buffer_blobs" VALUES(6,1,'df3f619804a92fdb4057192dc43dd748ea778adc52bc498ce80524c014b81119');
CREATE TABLE "chunks" (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run_id INTEGER NOT NULL, 
	number INTEGER, 
	attempt INTEGER NOT NULL, 
	worker TEXT, 
	lease_expires_at DOUBLE, 
	comparison_id INTEGER, 
	turn BIGINT DEFAULT '0' NOT NULL, 
	expired_leases INTEGER DEFAULT '0' NOT NULL, 
	needs TEXT DEFAULT ('') NOT NULL, 
	owner TEXT, 
	kind TEXT NOT NULL, 
	CONSTRAINT fk_chunks_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT fk_chunks_comparison_id FOREIGN KEY(comparison_id) REFERENCES comparisons (id) ON DELETE CASCADE, 
	CONSTRAINT uq_chunks_run_id_number UNIQUE (run_id, number)
);
CREATE TABLE comparisons (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	base_run_id INTEGER NOT NULL, 
	head_run_id INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	policy JSON NOT NULL, 
	exact JSON NOT NULL, 
	measured JSON, 
	created_at DATETIME NOT NULL, idempotency_key TEXT, is_gate BOOLEAN DEFAULT 0 NOT NULL, remeasured_base_id INTEGER, remeasured_head_id INTEGER, 
	CONSTRAINT fk_comparisons_base_run_id FOREIGN KEY(base_run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT fk_comparisons_head_run_id FOREIGN KEY(head_run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "comparisons" VALUES(1,2,3,'finished','{"thresholds": {}, "time": {"enabled": true, "total_percent": 3.0, "pass_percent": 15.0, "shader_percent": 30.0, "shader_pass_percent": 100.0, "max_rounds": 20}, "allow_missing": false, "max_measured_shaders": 1000, "accept": []}','{"regressions": [{"metric": "occupancy", "shader": "a.spv", "entry_point": "compute main", "gpu": "navi21", "base": 16.0, "head": 10.0, "change": "16 -> 10 (-37.5%)"}, {"metric": "instructions", "shader": "a.spv", "entry_point": "compute main", "gpu": "navi21", "base": 26.0, "head": 170.0, "change": "26 -> 170 (+553.8%)"}, {"metric": "cycles", "shader": "a.spv", "entry_point": "compute main", "gpu": "navi21", "base": 695.0, "head": 875.0, "change": "695 -> 875 (+25.9%)"}, {"metric": "occupancy", "shader": "a.spv", "entry_point": "compute main", "gpu": "model:gfx9", "base": 10.0, "head": 5.0, "change": "10 -> 5 (-50.0%)"}, {"metric": "instructions", "shader": "a.spv", "entry_point": "compute main", "gpu": "model:gfx9", "base": 18.0, "head": 155.0, "change": "18 -> 155 (+761.1%)"}, {"metric": "cycles", "shader": "a.spv", "entry_point": "compute main", "gpu": "model:gfx9", "base": 675.0, "head": 983.0, "change": "675 -> 983 (+45.6%)"}], "metrics": [{"metric": "sgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 256, "shared_head": 256, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 16, "shared_head": 56, "affected_base": 8, "affected_head": 48, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 8, "head": 48}], "most_helped": []}, {"metric": "spilled_sgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "spilled_vgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "code_bytes", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 224, "shared_head": 1088, "affected_base": 148, "affected_head": 1012, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 148, "head": 1012}], "most_helped": []}, {"metric": "lds_bytes", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "scratch_bytes", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "occupancy", "phase": null, "gpu": "navi21", "higher_is_better": true, "shared_base": 32, "shared_head": 26, "affected_base": 16, "affected_head": 10, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 16, "head": 10}], "most_helped": []}, {"metric": "instructions", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 40, "shared_head": 184, "affected_base": 26, "affected_head": 170, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 26, "head": 170}], "most_helped": []}, {"metric": "copies", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 9, "shared_head": 45, "affected_base": 6, "affected_head": 42, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 6, "head": 42}], "most_helped": []}, {"metric": "branch", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "cycles", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 1379, "shared_head": 1559, "affected_base": 695, "affected_head": 875, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 695, "head": 875}], "most_helped": []}, {"metric": "inverse_throughput", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 5516, "shared_head": 8336, "affected_base": 2780, "affected_head": 5600, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 2780, "head": 5600}], "most_helped": []}, {"metric": "vmem_clause", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 10, "shared_head": 82, "affected_base": 8, "affected_head": 80, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 8, "head": 80}], "most_helped": []}, {"metric": "smem_clause", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 2, "shared_head": 2, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "presched_sgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 10, "shared_head": 10, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "presched_vgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 8, "shared_head": 44, "affected_base": 5, "affected_head": 41, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 5, "head": 41}], "most_helped": []}, {"metric": "sgprs", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 12, "shared_head": 12, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vgprs", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 8, "shared_head": 44, "affected_base": 5, "affected_head": 41, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 5, "head": 41}], "most_helped": []}, {"metric": "spilled_sgprs", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "spilled_vgprs", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "scratch_bytes", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "lds_bytes", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "occupancy", "phase": null, "gpu": "model:gfx9", "higher_is_better": true, "shared_base": 20, "shared_head": 15, "affected_base": 10, "affected_head": 5, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 10, "head": 5}], "most_helped": []}, {"metric": "instructions", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 27, "shared_head": 164, "affected_base": 18, "affected_head": 155, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 18, "head": 155}], "most_helped": []}, {"metric": "valu", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 9, "shared_head": 45, "affected_base": 6, "affected_head": 42, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 6, "head": 42}], "most_helped": []}, {"metric": "salu", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 2, "shared_head": 31, "affected_base": 1, "affected_head": 30, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 1, "head": 30}], "most_helped": []}, {"metric": "smem", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 2, "shared_head": 2, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vmem", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 14, "shared_head": 86, "affected_base": 10, "affected_head": 82, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 10, "head": 82}], "most_helped": []}, {"metric": "lds", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "branch", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "loops", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "uniform_branches", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "divergent_branches", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "cycles", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 1338, "shared_head": 1646, "affected_base": 675, "affected_head": 983, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 675, "head": 983}], "most_helped": []}], "notes": ["The figures for navi21 are from radv Mesa 22.3.6.", "The figures for model:gfx9 are from model 1f6085474c260f8507b1bd53c6376d9ce00e4f9200038ce475386ccb2508a2ba.", "Nothing was measured afresh: both runs have the same compiler."], "shaders": {"shared": 2, "edited": 1, "added": 0, "missing": 0, "fixed": 0, "still_failing": 0}}',NULL,'2026-12-31 06:26:35.731965',NULL,1,NULL,NULL);
INSERT INTO "comparisons" VALUES(2,1,2,'finished','{"thresholds": {}, "time": {"enabled": true, "total_percent": 3.0, "pass_percent": 15.0, "shader_percent": 30.0, "shader_pass_percent": 100.0, "max_rounds": 20}, "allow_missing": false, "max_measured_shaders": 1000, "accept": []}','{"notes": ["The base has no figures for navi21. The base''s stored outputs were measured again, as run 5.", "Nothing was timed: both runs have the same compiler."], "shaders": {"shared": 2, "edited": 0, "added": 0, "missing": 0, "fixed": 0, "still_failing": 0}}','{"regressions": [], "metrics": [{"metric": "sgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 256, "shared_head": 256, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 16, "shared_head": 16, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "spilled_sgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "spilled_vgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "code_bytes", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 224, "shared_head": 224, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "lds_bytes", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "scratch_bytes", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "occupancy", "phase": null, "gpu": "navi21", "higher_is_better": true, "shared_base": 32, "shared_head": 32, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "instructions", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 40, "shared_head": 40, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "copies", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 9, "shared_head": 9, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "branch", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "cycles", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 1379, "shared_head": 1379, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "inverse_throughput", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 5516, "shared_head": 5516, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vmem_clause", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 10, "shared_head": 10, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "smem_clause", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 2, "shared_head": 2, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "presched_sgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 10, "shared_head": 10, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "presched_vgprs", "phase": null, "gpu": "navi21", "higher_is_better": false, "shared_base": 8, "shared_head": 8, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "sgprs", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 12, "shared_head": 12, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vgprs", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 8, "shared_head": 8, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "spilled_sgprs", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "spilled_vgprs", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "scratch_bytes", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "lds_bytes", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "occupancy", "phase": null, "gpu": "model:gfx9", "higher_is_better": true, "shared_base": 20, "shared_head": 20, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "instructions", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 27, "shared_head": 27, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "valu", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 9, "shared_head": 9, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "salu", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 2, "shared_head": 2, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "smem", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 2, "shared_head": 2, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vmem", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 14, "shared_head": 14, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "lds", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "branch", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "loops", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "uniform_branches", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "divergent_branches", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "cycles", "phase": null, "gpu": "model:gfx9", "higher_is_better": false, "shared_base": 1338, "shared_head": 1338, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}], "times": [], "notes": ["The figures for navi21 are from radv Mesa 22.3.6.", "The figures for model:gfx9 are from model 1f6085474c260f8507b1bd53c6376d9ce00e4f9200038ce475386ccb2508a2ba."], "doubts": [], "shaders": null, "measurement": null}','2026-12-31 06:26:37.491539',NULL,1,5,NULL);
CREATE TABLE count_parts (
	chunk_id INTEGER NOT NULL, 
	comparison_id INTEGER NOT NULL, 
	counted JSON, 
	PRIMARY KEY (chunk_id), 
	FOREIGN KEY(comparison_id) REFERENCES comparisons (id) ON DELETE CASCADE
);
CREATE TABLE counterexamples (
	result_key VARCHAR(64) NOT NULL, 
	archive BLOB NOT NULL, 
	PRIMARY KEY (result_key), 
	FOREIGN KEY(result_key) REFERENCES results ("key") ON DELETE CASCADE
);
CREATE TABLE counters (
	name TEXT NOT NULL, 
	label TEXT NOT NULL, 
	value DOUBLE NOT NULL, 
	CONSTRAINT pk_counters PRIMARY KEY (name, label)
);
INSERT INTO "counters" VALUES('compile_seconds','0.001',2.0);
INSERT INTO "counters" VALUES('compile_seconds','0.003',3.0);
INSERT INTO "counters" VALUES('compile_seconds','sum',0.005036699);
INSERT INTO "counters" VALUES('finished_chunks','',6.0);
INSERT INTO "counters" VALUES('outcomes','ok',5.0);
INSERT INTO "counters" VALUES('phase_live_blocks','adce',1231.0);
INSERT INTO "counters" VALUES('phase_live_blocks','allocate',443.0);
INSERT INTO "counters" VALUES('phase_live_blocks','copy-prop-arrays',1165.0);
INSERT INTO "counters" VALUES('phase_live_blocks','dead-branches',1156.0);
INSERT INTO "counters" VALUES('phase_live_blocks','dead-functions',1037.0);
INSERT INTO "counters" VALUES('phase_live_blocks','fold',1147.0);
INSERT INTO "counters" VALUES('phase_live_blocks','fold-subgroups',1174.0);
INSERT INTO "counters" VALUES('phase_live_blocks','free',277.0);
INSERT INTO "counters" VALUES('phase_live_blocks','if-convert',1276.0);
INSERT INTO "counters" VALUES('phase_live_blocks','inline',1046.0);
INSERT INTO "counters" VALUES('phase_live_blocks','local-single-block',1064.0);
INSERT INTO "counters" VALUES('phase_live_blocks','local-single-store',1073.0);
INSERT INTO "counters" VALUES('phase_live_blocks','loop-fusion',1258.0);
INSERT INTO "counters" VALUES('phase_live_blocks','loop-peel',1267.0);
INSERT INTO "counters" VALUES('phase_live_blocks','loop-unroll',1249.0);
INSERT INTO "counters" VALUES('phase_live_blocks','merge-blocks',1240.0);
INSERT INTO "counters" VALUES('phase_live_blocks','private-to-local',1055.0);
INSERT INTO "counters" VALUES('phase_live_blocks','read',1470.0);
INSERT INTO "counters" VALUES('phase_live_blocks','select',1304.0);
INSERT INTO "counters" VALUES('phase_live_blocks','sroa',1086.0);
INSERT INTO "counters" VALUES('phase_live_blocks','ssa',1331.0);
INSERT INTO "counters" VALUES('phase_live_blocks','validate',1252.0);
INSERT INTO "counters" VALUES('phase_live_blocks','value-numbering',1213.0);
INSERT INTO "counters" VALUES('phase_live_blocks','vector-dce',1222.0);
INSERT INTO "counters" VALUES('phase_live_blocks','write',1545.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','adce',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','allocate',5.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','copy-prop-arrays',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','dead-branches',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','dead-functions',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','fold',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','fold-subgroups',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','free',5.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','if-convert',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','inline',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','local-single-block',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','local-single-store',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','loop-fusion',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','loop-peel',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','loop-unroll',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','merge-blocks',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','private-to-local',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','read',5.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','select',5.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','sroa',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','ssa',5.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','validate',5.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','value-numbering',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','vector-dce',4.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','write',5.0);
INSERT INTO "counters" VALUES('phase_seconds','adce',8.7152e-05);
INSERT INTO "counters" VALUES('phase_seconds','allocate',9.30501999999999935067e-04);
INSERT INTO "counters" VALUES('phase_seconds','copy-prop-arrays',5.2138e-05);
INSERT INTO "counters" VALUES('phase_seconds','dead-branches',4.2738e-05);
INSERT INTO "counters" VALUES('phase_seconds','dead-functions',0.000103815);
INSERT INTO "counters" VALUES('phase_seconds','fold',0.000110328);
INSERT INTO "counters" VALUES('phase_seconds','fold-subgroups',4.3703000000000004916e-05);
INSERT INTO "counters" VALUES('phase_seconds','free',1.22880000000000016123e-04);
INSERT INTO "counters" VALUES('phase_seconds','if-convert',4.2128e-05);
INSERT INTO "counters" VALUES('phase_seconds','inline',6.3497e-05);
INSERT INTO "counters" VALUES('phase_seconds','lint',1.75767999999965063295e-04);
INSERT INTO "counters" VALUES('phase_seconds','local-single-block',5.222e-05);
INSERT INTO "counters" VALUES('phase_seconds','local-single-store',4.5746e-05);
INSERT INTO "counters" VALUES('phase_seconds','loop-fusion',4.224e-05);
INSERT INTO "counters" VALUES('phase_seconds','loop-peel',3.8802999999999994234e-05);
INSERT INTO "counters" VALUES('phase_seconds','loop-unroll',5.399e-05);
INSERT INTO "counters" VALUES('phase_seconds','merge-blocks',4.1758e-05);
INSERT INTO "counters" VALUES('phase_seconds','private-to-local',8.2013e-05);
INSERT INTO "counters" VALUES('phase_seconds','read',0.000488716);
INSERT INTO "counters" VALUES('phase_seconds','select',0.001347984);
INSERT INTO "counters" VALUES('phase_seconds','sroa',4.46019999999999907204e-05);
INSERT INTO "counters" VALUES('phase_seconds','ssa',6.4773e-05);
INSERT INTO "counters" VALUES('phase_seconds','validate',0.000650276);
INSERT INTO "counters" VALUES('phase_seconds','value-numbering',9.2401e-05);
INSERT INTO "counters" VALUES('phase_seconds','vector-dce',6.15369999999999903617e-05);
INSERT INTO "counters" VALUES('phase_seconds','write',0.000291636);
INSERT INTO "counters" VALUES('phase_seconds_count','adce',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','allocate',5.0);
INSERT INTO "counters" VALUES('phase_seconds_count','copy-prop-arrays',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','dead-branches',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','dead-functions',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','fold',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','fold-subgroups',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','free',5.0);
INSERT INTO "counters" VALUES('phase_seconds_count','if-convert',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','inline',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','lint',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','local-single-block',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','local-single-store',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','loop-fusion',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','loop-peel',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','loop-unroll',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','merge-blocks',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','private-to-local',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','read',5.0);
INSERT INTO "counters" VALUES('phase_seconds_count','select',5.0);
INSERT INTO "counters" VALUES('phase_seconds_count','sroa',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','ssa',5.0);
INSERT INTO "counters" VALUES('phase_seconds_count','validate',5.0);
INSERT INTO "counters" VALUES('phase_seconds_count','value-numbering',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','vector-dce',4.0);
INSERT INTO "counters" VALUES('phase_seconds_count','write',5.0);
INSERT INTO "counters" VALUES('resident_bytes','67108864.0',5.0);
INSERT INTO "counters" VALUES('resident_bytes','sum',220397568.0);
INSERT INTO "counters" VALUES('outcomes','invalid',1.0);
INSERT INTO "counters" VALUES('phase_seconds','verify',0.013295897);
INSERT INTO "counters" VALUES('phase_seconds_count','verify',1.0);
INSERT INTO "counters" VALUES('phase_live_blocks','licm',164.0);
INSERT INTO "counters" VALUES('phase_live_blocks_count','licm',1.0);
INSERT INTO "counters" VALUES('phase_seconds','licm',1.2794e-05);
INSERT INTO "counters" VALUES('phase_seconds_count','licm',1.0);
CREATE TABLE counts (
	"key" VARCHAR(64) NOT NULL, 
	total BIGINT NOT NULL, 
	data BLOB NOT NULL, 
	used_at DATETIME NOT NULL, 
	PRIMARY KEY ("key")
);
CREATE TABLE driver_results (
	"key" VARCHAR(64) NOT NULL, 
	provider TEXT NOT NULL, 
	version TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	error TEXT, 
	repeatable BOOLEAN DEFAULT 1 NOT NULL, 
	shaders JSON NOT NULL, 
	higher_is_better JSON NOT NULL, 
	seconds DOUBLE, 
	peak_bytes BIGINT, 
	listing_digest VARCHAR(64), 
	PRIMARY KEY ("key"), 
	FOREIGN KEY(listing_digest) REFERENCES blobs (digest)
);
INSERT INTO "driver_results" VALUES('9163d65a44b4efa776b645add666c02745bfab940cc7c56b4ed6a3be74f86f20','model','1f6085474c260f8507b1bd53c6376d9ce00e4f9200038ce475386ccb2508a2ba','2026-12-31 06:26:28.524556',NULL,1,'[{"module": 0, "stage": "compute", "name": "main", "values": {"sgprs": 6, "vgprs": 5, "spilled_sgprs": 0, "spilled_vgprs": 0, "scratch_bytes": 0, "lds_bytes": 0, "occupancy": 10, "instructions": 18, "valu": 6, "salu": 1, "smem": 1, "vmem": 10, "lds": 0, "branch": 0, "loops": 0, "uniform_branches": 0, "divergent_branches": 0, "cycles": 675}, "error": null, "unknown_instructions": []}]','["occupancy"]',0.000736017,NULL,NULL);
INSERT INTO "driver_results" VALUES('b28db209ca079843f2040f09bf2c15bcfa5aeacbf4c6fad04c92a14d66222d2d','model','1f6085474c260f8507b1bd53c6376d9ce00e4f9200038ce475386ccb2508a2ba','2026-12-31 06:26:28.524592',NULL,1,'[{"module": 0, "stage": "compute", "name": "main", "values": {"sgprs": 6, "vgprs": 3, "spilled_sgprs": 0, "spilled_vgprs": 0, "scratch_bytes": 0, "lds_bytes": 0, "occupancy": 10, "instructions": 9, "valu": 3, "salu": 1, "smem": 1, "vmem": 4, "lds": 0, "branch": 0, "loops": 0, "uniform_branches": 0, "divergent_branches": 0, "cycles": 663}, "error": null, "unknown_instructions": []}]','["occupancy"]',0.000456836,NULL,NULL);
INSERT INTO "driver_results" VALUES('0e21ce1d66e1d6079ded73db477a5230e3eaf6840245ee08fd9d33bd63b5a69a','radv','Mesa 22.3.6','2026-12-31 06:26:29.317440',NULL,1,'[{"module": 0, "stage": "compute", "name": "main", "values": {"sgprs": 128, "vgprs": 8, "spilled_sgprs": 0, "spilled_vgprs": 0, "code_bytes": 76, "lds_bytes": 0, "scratch_bytes": 0, "occupancy": 16, "instructions": 14, "copies": 3, "branch": 0, "cycles": 684, "inverse_throughput": 2736, "vmem_clause": 2, "smem_clause": 1, "presched_sgprs": 5, "presched_vgprs": 3}, "error": null, "unknown_instructions": []}]','["occupancy"]',1.51604000000027383521e-04,98689024,NULL);
INSERT INTO "driver_results" VALUES('47338708816dfc6575d440fcbdf6ed626c82d408f226b9404a4ee5f9aba09262','radv','Mesa 22.3.6','2026-12-31 06:26:29.317400',NULL,1,'[{"module": 0, "stage": "compute", "name": "main", "values": {"sgprs": 128, "vgprs": 8, "spilled_sgprs": 0, "spilled_vgprs": 0, "code_bytes": 148, "lds_bytes": 0, "scratch_bytes": 0, "occupancy": 16, "instructions": 26, "copies": 6, "branch": 0, "cycles": 695, "inverse_throughput": 2780, "vmem_clause": 8, "smem_clause": 1, "presched_sgprs": 5, "presched_vgprs": 5}, "error": null, "unknown_instructions": []}]','["occupancy"]',2.11767000000029348427e-04,98693120,NULL);
INSERT INTO "driver_results" VALUES('1ef7fd91ca669391a4b79b93b6cd0dc61d09fa95422df2a9fdd10c8a4f5af322','radv','Mesa 22.3.6','2026-12-31 06:26:31.658938',NULL,1,'[{"module": 0, "stage": "compute", "name": "main", "values": {"sgprs": 128, "vgprs": 48, "spilled_sgprs": 0, "spilled_vgprs": 0, "code_bytes": 1012, "lds_bytes": 0, "scratch_bytes": 0, "occupancy": 10, "instructions": 170, "copies": 42, "branch": 0, "cycles": 875, "inverse_throughput": 5600, "vmem_clause": 80, "smem_clause": 1, "presched_sgprs": 5, "presched_vgprs": 41}, "error": null, "unknown_instructions": []}]','["occupancy"]',9.47784999999923272184e-04,99049472,NULL);
INSERT INTO "driver_results" VALUES('18f9a7c4b84710c6944854896f8d051c741c34c6214e6786bea56f0f6922c8de','model','1f6085474c260f8507b1bd53c6376d9ce00e4f9200038ce475386ccb2508a2ba','2026-12-31 06:26:31.676457',NULL,1,'[{"module": 0, "stage": "compute", "name": "main", "values": {"sgprs": 6, "vgprs": 41, "spilled_sgprs": 0, "spilled_vgprs": 0, "scratch_bytes": 0, "lds_bytes": 0, "occupancy": 5, "instructions": 155, "valu": 42, "salu": 30, "smem": 1, "vmem": 82, "lds": 0, "branch": 0, "loops": 0, "uniform_branches": 0, "divergent_branches": 0, "cycles": 983}, "error": null, "unknown_instructions": []}]','["occupancy"]',0.001095962,NULL,NULL);
INSERT INTO "driver_results" VALUES('b715da83c6cc7c364f83273155ef97943a5c4116a5607e0118f7a379e603a67b','radv','Mesa 22.3.6','2026-12-31 06:26:34.777308',NULL,1,'[{"module": 0, "stage": "compute", "name": "main", "values": {"sgprs": 128, "vgprs": 8, "spilled_sgprs": 0, "spilled_vgprs": 0, "code_bytes": 52, "lds_bytes": 0, "scratch_bytes": 0, "occupancy": 16, "instructions": 9, "copies": 1, "branch": 0, "cycles": 686, "inverse_throughput": 43, "vmem_clause": 2, "smem_clause": 1, "presched_sgprs": 5, "presched_vgprs": 3}, "error": null, "unknown_instructions": []}]','["occupancy"]',2.08601000000085967656e-04,99045376,NULL);
CREATE TABLE entry_points (
	result_key VARCHAR(64) NOT NULL, 
	position INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	stage TEXT NOT NULL, 
	stats_error TEXT, 
	verdict TEXT, 
	reason TEXT, 
	coverage DOUBLE, 
	guilty_pass TEXT, 
	sgprs BIGINT, 
	vgprs BIGINT, 
	spilled_sgprs BIGINT, 
	spilled_vgprs BIGINT, 
	scratch_bytes BIGINT, 
	lds_bytes BIGINT, 
	occupancy BIGINT, 
	instructions BIGINT, 
	valu BIGINT, 
	salu BIGINT, 
	smem BIGINT, 
	vmem BIGINT, 
	lds BIGINT, 
	branch BIGINT, 
	loops BIGINT, 
	uniform_branches BIGINT, 
	divergent_branches BIGINT, 
	cycles BIGINT, required_subgroup_size INTEGER, unknown_instructions JSON, runs INTEGER, 
	CONSTRAINT pk_entry_points PRIMARY KEY (result_key, position), 
	CONSTRAINT fk_entry_points_result_key FOREIGN KEY(result_key) REFERENCES results ("key") ON DELETE CASCADE
);
INSERT INTO "entry_points" VALUES('6bd701cd063c37d287318bdf9abb203589a006d48401b950790b2f36debbfa7d',0,'main','compute',NULL,NULL,NULL,NULL,NULL,6,3,0,0,0,0,16,9,3,1,1,4,0,0,0,0,0,648,NULL,NULL,NULL);
INSERT INTO "entry_points" VALUES('80a219aa1d43fbbef8ef0fdde0ff10ccbbfb237cb6156ebeeb3d58693fe34d6e',0,'main','compute',NULL,NULL,NULL,NULL,NULL,6,5,0,0,0,0,16,18,6,1,1,10,0,0,0,0,0,651,NULL,NULL,NULL);
INSERT INTO "entry_points" VALUES('783a839b7e9936aa0b1b8dce952c2cfbad64034a719844b0030c9c539c193b4f',0,'main','compute',NULL,NULL,NULL,NULL,NULL,6,41,0,0,0,0,16,155,42,30,1,82,0,0,0,0,0,728,NULL,NULL,NULL);
INSERT INTO "entry_points" VALUES('aea4b88e64b47cc68b7f8ee590c269ac168250bc4a3dd11e11120e80d138aa4c',0,'main','compute',NULL,'verified','',1.0,NULL,6,3,0,0,0,0,10,6,2,1,1,2,0,0,0,0,0,659,NULL,NULL,8);
INSERT INTO "entry_points" VALUES('43b76c129ed13f8a4e6c51f075ebff5ea6c2519f67c5536fdb0e060e7636925d',0,'main','compute',NULL,NULL,NULL,NULL,NULL,7,3,0,0,0,0,16,6,1,2,1,2,0,0,0,0,0,645,NULL,NULL,NULL);
CREATE TABLE findings (
	result_key VARCHAR(64) NOT NULL, 
	position INTEGER NOT NULL, 
	code TEXT NOT NULL, 
	level TEXT NOT NULL, 
	message TEXT NOT NULL, 
	"offset" INTEGER NOT NULL, 
	instruction TEXT NOT NULL, 
	source_file TEXT, 
	source_line BIGINT, 
	causes JSON NOT NULL, 
	CONSTRAINT pk_findings PRIMARY KEY (result_key, position), 
	CONSTRAINT fk_findings_result_key FOREIGN KEY(result_key) REFERENCES results ("key") ON DELETE CASCADE
);
CREATE TABLE gate_marks (
	comparison_id INTEGER NOT NULL, 
	outcome TEXT NOT NULL, 
	headline TEXT NOT NULL, 
	acceptance_changes INTEGER NOT NULL, 
	CONSTRAINT pk_gate_marks PRIMARY KEY (comparison_id), 
	CONSTRAINT fk_gate_marks_comparison_id FOREIGN KEY(comparison_id) REFERENCES comparisons (id) ON DELETE CASCADE
);
CREATE TABLE job_figures (
	run_id INTEGER NOT NULL, 
	job_id INTEGER NOT NULL, 
	gpu TEXT NOT NULL, 
	pipeline TEXT NOT NULL, 
	module INTEGER NOT NULL, 
	chunk_number INTEGER, 
	driver_key VARCHAR(64), 
	cached BOOLEAN NOT NULL, 
	PRIMARY KEY (run_id, job_id, gpu, pipeline, module), 
	FOREIGN KEY(run_id, job_id) REFERENCES jobs (run_id, id) ON DELETE CASCADE, 
	FOREIGN KEY(driver_key) REFERENCES driver_results ("key")
);
INSERT INTO "job_figures" VALUES(2,1,'navi21','',0,1,'47338708816dfc6575d440fcbdf6ed626c82d408f226b9404a4ee5f9aba09262',0);
INSERT INTO "job_figures" VALUES(2,2,'navi21','',0,1,'0e21ce1d66e1d6079ded73db477a5230e3eaf6840245ee08fd9d33bd63b5a69a',0);
INSERT INTO "job_figures" VALUES(2,1,'model:gfx9','',0,2,'9163d65a44b4efa776b645add666c02745bfab940cc7c56b4ed6a3be74f86f20',0);
INSERT INTO "job_figures" VALUES(2,2,'model:gfx9','',0,2,'b28db209ca079843f2040f09bf2c15bcfa5aeacbf4c6fad04c92a14d66222d2d',0);
INSERT INTO "job_figures" VALUES(3,1,'navi21','',0,2,'1ef7fd91ca669391a4b79b93b6cd0dc61d09fa95422df2a9fdd10c8a4f5af322',0);
INSERT INTO "job_figures" VALUES(3,2,'navi21','',0,NULL,'0e21ce1d66e1d6079ded73db477a5230e3eaf6840245ee08fd9d33bd63b5a69a',1);
INSERT INTO "job_figures" VALUES(3,1,'model:gfx9','',0,3,'18f9a7c4b84710c6944854896f8d051c741c34c6214e6786bea56f0f6922c8de',0);
INSERT INTO "job_figures" VALUES(3,2,'model:gfx9','',0,NULL,'b28db209ca079843f2040f09bf2c15bcfa5aeacbf4c6fad04c92a14d66222d2d',1);
INSERT INTO "job_figures" VALUES(4,2,'navi21','',0,2,'b715da83c6cc7c364f83273155ef97943a5c4116a5607e0118f7a379e603a67b',0);
INSERT INTO "job_figures" VALUES(5,1,'navi21','',0,NULL,'47338708816dfc6575d440fcbdf6ed626c82d408f226b9404a4ee5f9aba09262',1);
INSERT INTO "job_figures" VALUES(5,2,'navi21','',0,NULL,'0e21ce1d66e1d6079ded73db477a5230e3eaf6840245ee08fd9d33bd63b5a69a',1);
INSERT INTO "job_figures" VALUES(5,1,'model:gfx9','',0,NULL,'9163d65a44b4efa776b645add666c02745bfab940cc7c56b4ed6a3be74f86f20',1);
INSERT INTO "job_figures" VALUES(5,2,'model:gfx9','',0,NULL,'b28db209ca079843f2040f09bf2c15bcfa5aeacbf4c6fad04c92a14d66222d2d',1);
CREATE TABLE job_sources (
	run_id INTEGER NOT NULL, 
	job_id INTEGER NOT NULL, 
	source_id INTEGER NOT NULL, 
	permutation TEXT NOT NULL, 
	translation_key VARCHAR(64), 
	front_end TEXT, 
	ran_front_end BOOLEAN NOT NULL, 
	CONSTRAINT pk_job_sources PRIMARY KEY (run_id, job_id), 
	CONSTRAINT fk_job_sources_translation_key FOREIGN KEY(translation_key) REFERENCES results ("key"), 
	CONSTRAINT fk_job_sources_run_id FOREIGN KEY(run_id, job_id) REFERENCES jobs (run_id, id) ON DELETE CASCADE
);
INSERT INTO "job_sources" VALUES(4,1,1,'{}','bf55c48022a50778a68d65d608b5ddc3fe83f4df19f570056c417286efe265f9','glslang 16.6.0 (da95a5c0)',1);
INSERT INTO "job_sources" VALUES(4,2,2,'{}','d2719de06b1ac23e9fb1e71ae4a2ea48aae0e4ea33db3599d587a2643758e9e2','glslang 16.6.0 (da95a5c0)',1);
CREATE TABLE jobs (
	run_id INTEGER NOT NULL, 
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	output_name TEXT NOT NULL, 
	input_digest VARCHAR(64), 
	input_bytes INTEGER, 
	input_format TEXT, 
	env TEXT, 
	target TEXT, 
	chunk_number INTEGER, 
	status TEXT NOT NULL, 
	cached BOOLEAN NOT NULL, 
	result_key VARCHAR(64), pipeline_constants TEXT, passes TEXT, buffers TEXT, buffer_bytes INTEGER, 
	CONSTRAINT pk_jobs PRIMARY KEY (run_id, id), 
	CONSTRAINT uq_jobs_run_id_name_target UNIQUE (run_id, name, target), 
	CONSTRAINT fk_jobs_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT fk_jobs_input_digest FOREIGN KEY(input_digest) REFERENCES blobs (digest), 
	CONSTRAINT fk_jobs_result_key FOREIGN KEY(result_key) REFERENCES results ("key")
);
INSERT INTO "jobs" VALUES(1,1,'a.spv','a.spv','218772764c53083ae1d3f857db973501bb570c89e41f553336e5634e16764427',636,'spv',NULL,NULL,1,'ok',0,'80a219aa1d43fbbef8ef0fdde0ff10ccbbfb237cb6156ebeeb3d58693fe34d6e',NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(1,2,'b.spv','b.spv','42141b44bdb81f612d689e954bdeb618d0a38276f61a073690e363a78c020410',468,'spv',NULL,NULL,1,'ok',0,'6bd701cd063c37d287318bdf9abb203589a006d48401b950790b2f36debbfa7d',NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(2,1,'a.spv','a.spv','218772764c53083ae1d3f857db973501bb570c89e41f553336e5634e16764427',636,'spv',NULL,NULL,NULL,'ok',1,'80a219aa1d43fbbef8ef0fdde0ff10ccbbfb237cb6156ebeeb3d58693fe34d6e',NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(2,2,'b.spv','b.spv','42141b44bdb81f612d689e954bdeb618d0a38276f61a073690e363a78c020410',468,'spv',NULL,NULL,NULL,'ok',1,'6bd701cd063c37d287318bdf9abb203589a006d48401b950790b2f36debbfa7d',NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(3,1,'a.spv','a.spv','939f47270cb1882889690893597f86eff4836297c77c069a8afde7c43e6f89ef',2652,'spv',NULL,NULL,1,'ok',0,'783a839b7e9936aa0b1b8dce952c2cfbad64034a719844b0030c9c539c193b4f',NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(3,2,'b.spv','b.spv','42141b44bdb81f612d689e954bdeb618d0a38276f61a073690e363a78c020410',468,'spv',NULL,NULL,NULL,'ok',1,'6bd701cd063c37d287318bdf9abb203589a006d48401b950790b2f36debbfa7d',NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(4,1,'bad.frag','bad.frag.spv',NULL,NULL,NULL,NULL,'gfx9',NULL,'failed',0,'bf55c48022a50778a68d65d608b5ddc3fe83f4df19f570056c417286efe265f9',NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(4,2,'mean.comp@quick','mean.comp@quick.spv','feba4f3e90356af2fecd38e872b130a56cf502b89c7de5415a467c9419ede58a',832,'spv','vulkan1.0','gfx9',1,'ok',0,'aea4b88e64b47cc68b7f8ee590c269ac168250bc4a3dd11e11120e80d138aa4c','{"N": 3}','["ssa"]','{"0.0": ["7175dfe72ea3a5552f806ee67fe9ccaa61d1ee82ec1eff072b12e80e93d659aa"]}',207);
INSERT INTO "jobs" VALUES(5,1,'a.spv','a.spv','218772764c53083ae1d3f857db973501bb570c89e41f553336e5634e16764427',636,'spv',NULL,NULL,1,'ok',0,'80a219aa1d43fbbef8ef0fdde0ff10ccbbfb237cb6156ebeeb3d58693fe34d6e',NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(5,2,'b.spv','b.spv','42141b44bdb81f612d689e954bdeb618d0a38276f61a073690e363a78c020410',468,'spv',NULL,NULL,1,'ok',0,'6bd701cd063c37d287318bdf9abb203589a006d48401b950790b2f36debbfa7d',NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(6,1,'0.spvasm','0.spv','f58869b0812e30335568566c2c8998910fd3f15ba8e3599dc78aea4f9e0cafac',775,'spvasm',NULL,NULL,1,'ok',0,'43b76c129ed13f8a4e6c51f075ebff5ea6c2519f67c5536fdb0e060e7636925d',NULL,'["O", "licm"]','{"0.0": ["df3f619804a92fdb4057192dc43dd748ea778adc52bc498ce80524c014b81119"]}',4);
CREATE TABLE module_holds (
	digest VARCHAR(64) NOT NULL, 
	holder VARCHAR(64) NOT NULL, 
	held_at DATETIME NOT NULL, 
	CONSTRAINT pk_module_holds PRIMARY KEY (digest, holder), 
	CONSTRAINT fk_module_holds_digest FOREIGN KEY(digest) REFERENCES blobs (digest) ON DELETE CASCADE
);
INSERT INTO "module_holds" VALUES('218772764c53083ae1d3f857db973501bb570c89e41f553336e5634e16764427','','2026-12-31 06:26:26.827610');
INSERT INTO "module_holds" VALUES('42141b44bdb81f612d689e954bdeb618d0a38276f61a073690e363a78c020410','','2026-12-31 06:26:26.827610');
INSERT INTO "module_holds" VALUES('939f47270cb1882889690893597f86eff4836297c77c069a8afde7c43e6f89ef','','2026-12-31 06:26:30.586219');
INSERT INTO "module_holds" VALUES('47223c6dfe885f777f81da5f5abe58445ee2055aecb54a4393e7124d59046055','','2026-12-31 06:26:32.870612');
INSERT INTO "module_holds" VALUES('7175dfe72ea3a5552f806ee67fe9ccaa61d1ee82ec1eff072b12e80e93d659aa','','2026-12-31 06:26:32.870612');
INSERT INTO "module_holds" VALUES('df3f619804a92fdb4057192dc43dd748ea778adc52bc498ce80524c014b81119','','2026-12-31 09:25:29.070768');
INSERT INTO "module_holds" VALUES('f58869b0812e30335568566c2c8998910fd3f15ba8e3599dc78aea4f9e0cafac','','2026-12-31 09:25:29.070768');
CREATE TABLE phase_lists (
	digest VARCHAR(64) NOT NULL, 
	names JSON NOT NULL, 
	CONSTRAINT pk_phase_lists PRIMARY KEY (digest)
);
INSERT INTO "phase_lists" VALUES('32dbc8b3855c843f4b2769988a6413dc3b6d5337357b9c73a7e95ad92c25253f','["read", "validate", "dead-functions", "inline", "private-to-local", "local-single-block", "local-single-store", "sroa", "ssa", "fold", "dead-branches", "copy-prop-arrays", "fold-subgroups", "value-numbering", "vector-dce", "adce", "merge-blocks", "loop-unroll", "loop-fusion", "loop-peel", "if-convert", "write", "free", "select", "allocate"]');
INSERT INTO "phase_lists" VALUES('46e8bf80dc1bb1ebb813333e660908956fca9080f88de7cde94cbacc156fe2ca','["front-end"]');
INSERT INTO "phase_lists" VALUES('a841c73dc1ebe4a9774c79ec644ad38cb8751d9d2c8d5fe100270bb3d3fe90d6','["read", "validate", "ssa", "write", "free", "select", "allocate"]');
INSERT INTO "phase_lists" VALUES('1c9df836449a9df550616e3356226f446e28e0f4f565647fa1dd334dc7aba12d','["read", "validate", "dead-functions", "inline", "private-to-local", "local-single-block", "local-single-store", "sroa", "ssa", "fold", "dead-branches", "copy-prop-arrays", "fold-subgroups", "value-numbering", "vector-dce", "adce", "merge-blocks", "loop-unroll", "loop-fusion", "loop-peel", "if-convert", "licm", "write", "free", "select", "allocate"]');
CREATE TABLE pipelines (
	run_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	first_job_id INTEGER NOT NULL, 
	digest VARCHAR(64) NOT NULL, 
	modules JSON NOT NULL, 
	PRIMARY KEY (run_id, name), 
	FOREIGN KEY(run_id, first_job_id) REFERENCES jobs (run_id, id) ON DELETE CASCADE, 
	FOREIGN KEY(digest) REFERENCES blobs (digest)
);
CREATE TABLE profiles (
	"key" VARCHAR(64) NOT NULL, 
	peaks JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_profiles PRIMARY KEY ("key")
);
CREATE TABLE projects (
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	CONSTRAINT pk_projects PRIMARY KEY (id), 
	CONSTRAINT uq_projects_name UNIQUE (name)
);
INSERT INTO "projects" VALUES(1,'engine');
INSERT INTO "projects" VALUES(2,'sources');
CREATE TABLE refusals (
	run_id INTEGER NOT NULL, 
	needs TEXT NOT NULL, 
	worker TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	retry_at DOUBLE NOT NULL, 
	CONSTRAINT pk_refusals PRIMARY KEY (run_id, needs, worker), 
	CONSTRAINT fk_refusals_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
CREATE TABLE registered_toolchains (
	id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	name TEXT NOT NULL, 
	digest VARCHAR(64) NOT NULL, 
	flags JSON NOT NULL, 
	created_at DATETIME NOT NULL, version TEXT, takes_source BOOLEAN, 
	CONSTRAINT pk_registered_toolchains PRIMARY KEY (id), 
	CONSTRAINT uq_registered_toolchains_key UNIQUE ("key"), 
	CONSTRAINT fk_registered_toolchains_digest FOREIGN KEY(digest) REFERENCES blobs (digest)
);
INSERT INTO "registered_toolchains" VALUES(1,'command-cc.sh-75308ba248d9a58e4c9e53f5','command','cc.sh {in}','d7ca5c39b0be9aa7b90e996095347ee699c6629d12af8504652cf76d23590ff5','["./cc.sh", "{in}"]','2026-12-31 09:22:51.693832','cc 1.0',1);
INSERT INTO "registered_toolchains" VALUES(2,'command-cc.sh-77bb4dd1e1cf66efc6431a48','command','cc.sh -x {in}','e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855','["./cc.sh", "-x", "{in}"]','2026-12-31 09:22:51.701244',NULL,0);
CREATE TABLE remarks (
	result_key VARCHAR(64) NOT NULL, 
	position INTEGER NOT NULL, 
	pass_name TEXT NOT NULL, 
	applied BOOLEAN NOT NULL, 
	message TEXT NOT NULL, 
	subject TEXT, 
	source_file TEXT, 
	source_line BIGINT, "offset" BIGINT, 
	CONSTRAINT pk_remarks PRIMARY KEY (result_key, position), 
	CONSTRAINT fk_remarks_result_key FOREIGN KEY(result_key) REFERENCES results ("key") ON DELETE CASCADE
);
CREATE TABLE results (
	"key" VARCHAR(64) NOT NULL, 
	build TEXT, 
	worker TEXT, 
	created_at DATETIME NOT NULL, 
	failure JSON, 
	output_digest VARCHAR(64), 
	output_bytes INTEGER, 
	stats_target TEXT, 
	seconds DOUBLE, 
	verify_seconds DOUBLE, 
	peak_resident_bytes BIGINT, 
	phase_list VARCHAR(64), 
	phase_seconds JSON, 
	phase_instructions_in JSON, 
	phase_instructions_out JSON, 
	phase_live_blocks JSON, 
	phase_peak_bytes JSON, 
	lint_warnings INTEGER, 
	lint_notes INTEGER, 
	lint_unchecked JSON, 
	lint_error TEXT, 
	lint_seconds DOUBLE, outside_files TEXT, pipeline_constants TEXT, warnings JSON, source_env TEXT, lines BLOB, foreign_output BOOLEAN, simulated_cycles BIGINT, 
	CONSTRAINT pk_results PRIMARY KEY ("key"), 
	CONSTRAINT fk_results_build FOREIGN KEY(build) REFERENCES toolchains (build), 
	CONSTRAINT fk_results_output_digest FOREIGN KEY(output_digest) REFERENCES blobs (digest), 
	CONSTRAINT fk_results_phase_list FOREIGN KEY(phase_list) REFERENCES phase_lists (digest)
);
INSERT INTO "results" VALUES('6bd701cd063c37d287318bdf9abb203589a006d48401b950790b2f36debbfa7d','1f6085474c260f8507b1bd53c6376d9ce00e4f9200038ce475386ccb2508a2ba','host:1','2026-12-31 06:26:26.914889',NULL,'42141b44bdb81f612d689e954bdeb618d0a38276f61a073690e363a78c020410',468,'gfx10-wave32',0.000666869,NULL,44879872,'32dbc8b3855c843f4b2769988a6413dc3b6d5337357b9c73a7e95ad92c25253f','[4.1418e-05, 6.0784e-05, 1.8916e-05, 2.5537e-05, 1.5729e-05, 1.3366e-05, 9.668e-06, 9.407e-06, 8.867e-06, 1.8976e-05, 9.527e-06, 1.1642e-05, 9.899e-06, 1.5729e-05, 9.969e-06, 1.6531e-05, 9.177e-06, 1.1e-05, 9.338e-06, 8.846e-06, 9.708e-06, 4.0506e-05, 1.9607e-05, 0.000147195, 0.000110718]','[0, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 0, 5]','[8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 0, 5, 5]','[143, 114, 118, 120, 122, 124, 126, 129, 131, 144, 146, 148, 150, 160, 162, 164, 166, 168, 170, 172, 174, 179, 53, 126, 69]',NULL,0,0,NULL,NULL,2.34540000000338366703e-05,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES('80a219aa1d43fbbef8ef0fdde0ff10ccbbfb237cb6156ebeeb3d58693fe34d6e','1f6085474c260f8507b1bd53c6376d9ce00e4f9200038ce475386ccb2508a2ba','host:1','2026-12-31 06:26:26.914889',NULL,'218772764c53083ae1d3f857db973501bb570c89e41f553336e5634e16764427',636,'gfx10-wave32',0.001037091,NULL,44879872,'32dbc8b3855c843f4b2769988a6413dc3b6d5337357b9c73a7e95ad92c25253f','[0.00010663, 0.000140282, 2.8464e-05, 1.2843e-05, 2.8303e-05, 1.2253e-05, 1.0771e-05, 1.1761e-05, 1.0671e-05, 3.2541e-05, 1.109e-05, 1.3846e-05, 1.1632e-05, 2.5217e-05, 1.1793e-05, 2.199e-05, 1.046e-05, 1.4477e-05, 1.092e-05, 9.729e-06, 1.071e-05, 7.531e-05, 2.4917e-05, 0.000221916, 0.000163516]','[0, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 0, 11]','[14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 0, 11, 11]','[185, 151, 155, 157, 159, 161, 163, 166, 168, 181, 183, 185, 187, 197, 199, 201, 203, 205, 207, 209, 211, 216, 54, 192, 94]',NULL,0,0,NULL,NULL,3.59269999999911604504e-05,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES('783a839b7e9936aa0b1b8dce952c2cfbad64034a719844b0030c9c539c193b4f','1f6085474c260f8507b1bd53c6376d9ce00e4f9200038ce475386ccb2508a2ba','host:1','2026-12-31 06:26:30.928456',NULL,'939f47270cb1882889690893597f86eff4836297c77c069a8afde7c43e6f89ef',2652,'gfx10-wave32',0.001428083,NULL,44892160,'32dbc8b3855c843f4b2769988a6413dc3b6d5337357b9c73a7e95ad92c25253f','[0.000141885, 0.000171341, 3.0106e-05, 1.2944e-05, 2.5859e-05, 1.591e-05, 1.2132e-05, 1.2434e-05, 1.1361e-05, 3.4004e-05, 1.1301e-05, 1.3886e-05, 1.1231e-05, 2.5788e-05, 1.2253e-05, 2.7933e-05, 1.106e-05, 1.4928e-05, 1.1221e-05, 1.0139e-05, 1.1241e-05, 7.2596e-05, 3.2731e-05, 0.000360345, 0.000328064]','[0, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 0, 83]','[86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 86, 0, 83, 83]','[745, 650, 655, 658, 661, 664, 667, 671, 674, 688, 691, 694, 697, 708, 711, 714, 717, 720, 723, 726, 729, 738, 79, 717, 116]',NULL,0,0,NULL,NULL,4.15869999999540773671e-05,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES('d2719de06b1ac23e9fb1e71ae4a2ea48aae0e4ea33db3599d587a2643758e9e2',NULL,'host:1','2026-12-31 06:26:33.951333',NULL,'feba4f3e90356af2fecd38e872b130a56cf502b89c7de5415a467c9419ede58a',832,NULL,0.104043,NULL,NULL,'46e8bf80dc1bb1ebb813333e660908956fca9080f88de7cde94cbacc156fe2ca','[0.104043]',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'[{"code": "front-end", "message": "''#extension'' : extension not supported: GL_made_up", "vuid": null, "offset": null, "instruction": null, "source_file": "mean.comp", "source_line": 2}]','vulkan1.0',X'78018B3632B0D0313437D48956CA4D4DCCD34BCECF2D50D251528AD58906891A9A5BE81819980379063A063A8640DA4CC74CC720361600959B0DE1',NULL,NULL);
INSERT INTO "results" VALUES('f3764da0e094f339979aa3c74e7cd09c0bb8a6fe02a8f17b479182b621743683',NULL,'host:1','2026-12-31 06:26:33.951333',NULL,'feba4f3e90356af2fecd38e872b130a56cf502b89c7de5415a467c9419ede58a',832,NULL,0.104043,NULL,NULL,'46e8bf80dc1bb1ebb813333e660908956fca9080f88de7cde94cbacc156fe2ca','[0.104043]',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'[{"code": "front-end", "message": "''#extension'' : extension not supported: GL_made_up", "vuid": null, "offset": null, "instruction": null, "source_file": "mean.comp", "source_line": 2}]','vulkan1.0',X'78018B3632B0D0313437D48956CA4D4DCCD34BCECF2D50D251528AD58906891A9A5BE81819980379063A063A8640DA4CC74CC720361600959B0DE1',NULL,NULL);
INSERT INTO "results" VALUES('ade78f2774360bd2c0a48e5ae9580dfd4abeb75179c9c92558e06f866b9e2dab',NULL,'host:1','2026-12-31 06:26:34.049803','{"kind": "invalid", "message": "bad.frag:2: ''x'' : undeclared identifier", "phase": "front-end", "diagnostics": [{"code": "front-end", "message": "''x'' : undeclared identifier", "vuid": null, "offset": null, "instruction": null, "source_file": "bad.frag", "source_line": 2}]}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES('bf55c48022a50778a68d65d608b5ddc3fe83f4df19f570056c417286efe265f9',NULL,'host:1','2026-12-31 06:26:34.049803','{"kind": "invalid", "message": "bad.frag:2: ''x'' : undeclared identifier", "phase": "front-end", "diagnostics": [{"code": "front-end", "message": "''x'' : undeclared identifier", "vuid": null, "offset": null, "instruction": null, "source_file": "bad.frag", "source_line": 2}]}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES('aea4b88e64b47cc68b7f8ee590c269ac168250bc4a3dd11e11120e80d138aa4c','1f6085474c260f8507b1bd53c6376d9ce00e4f9200038ce475386ccb2508a2ba','host:1','2026-12-31 06:26:34.099337',NULL,'feba4f3e90356af2fecd38e872b130a56cf502b89c7de5415a467c9419ede58a',832,'gfx9',0.001068881,0.013295897,44904448,'a841c73dc1ebe4a9774c79ec644ad38cb8751d9d2c8d5fe100270bb3d3fe90d6','[0.000140243, 0.000175217, 2.3665e-05, 5.9281e-05, 2.4877e-05, 0.000440424, 0.000198973]','[0, 8, 8, 8, 8, 0, 5]','[8, 8, 8, 8, 0, 5, 5]','[271, 232, 236, 241, 26, 105, 38]',NULL,0,0,NULL,NULL,7.47999999999859888077e-05,NULL,'{"0": 3}',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES('43b76c129ed13f8a4e6c51f075ebff5ea6c2519f67c5536fdb0e060e7636925d','727c79ff7ddd3befb462a0ca4786e8ff58f3091a085cb312be91964e087b00ee','host','2026-12-31 09:25:29.751516',NULL,'50bbbcad8f5000a93400afb13029392e342e54d97b997d7a9465e37564cd4880',384,'gfx10-wave32',0.000835775,NULL,40841216,'1c9df836449a9df550616e3356226f446e28e0f4f565647fa1dd334dc7aba12d','[5.854e-05, 0.000102652, 2.6329e-05, 1.2173e-05, 1.2122e-05, 1.0691e-05, 1.3175e-05, 1.1e-05, 1.0209e-05, 2.4807e-05, 1.082e-05, 1.2764e-05, 1.0941e-05, 2.5667e-05, 2.7522e-05, 2.0698e-05, 1.1061e-05, 1.3585e-05, 1.0761e-05, 1.0089e-05, 1.0469e-05, 1.2794e-05, 4.3943e-05, 2.0748e-05, 0.000178104, 0.000129231]','[0, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 0, 3]','[6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 0, 3, 3]','[126, 105, 109, 111, 113, 115, 117, 120, 122, 134, 136, 138, 140, 148, 150, 152, 154, 156, 158, 160, 162, 164, 171, 65, 164, 126]',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1323008);
CREATE TABLE run_inputs (
	run_id INTEGER NOT NULL, 
	skipped JSON NOT NULL, 
	notes JSON NOT NULL, 
	untranslated INTEGER NOT NULL, 
	slots INTEGER NOT NULL, 
	CONSTRAINT pk_run_inputs PRIMARY KEY (run_id), 
	CONSTRAINT fk_run_inputs_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "run_inputs" VALUES(4,'[]','[]',0,2);
CREATE TABLE runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	project_id INTEGER NOT NULL, 
	"commit" TEXT NOT NULL, 
	env TEXT, 
	targets JSON NOT NULL, 
	target_definitions JSON NOT NULL, 
	passes JSON, 
	verify BOOLEAN NOT NULL, 
	profile_memory BOOLEAN NOT NULL, 
	remarks BOOLEAN NOT NULL, 
	state TEXT NOT NULL, 
	total INTEGER NOT NULL, 
	ok INTEGER NOT NULL, 
	failed INTEGER NOT NULL, 
	compiled INTEGER NOT NULL, 
	cached INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	finished_at DATETIME, 
	branch TEXT, 
	ancestors JSON, 
	toolchain TEXT, idempotency_key TEXT, request_digest VARCHAR(64), pruned_at DATETIME, edits TEXT, baseline_branches JSON, compiler_build TEXT, error TEXT, gpus JSON, drivers JSON, driver_toolchain TEXT, listings BOOLEAN DEFAULT 0 NOT NULL, remeasures INTEGER, front_end_toolchain TEXT, trial BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT fk_runs_project_id FOREIGN KEY(project_id) REFERENCES projects (id), 
	CONSTRAINT fk_runs_toolchain FOREIGN KEY(toolchain) REFERENCES registered_toolchains ("key")
);
INSERT INTO "runs" VALUES(1,1,'c1',NULL,'[]','{}',NULL,0,0,0,'finished',2,2,0,2,0,'2026-12-31 06:26:26.871728','2026-12-31 06:26:26.931674','main','[]',NULL,NULL,NULL,NULL,NULL,NULL,'1f6085474c260f8507b1bd53c6376d9ce00e4f9200038ce475386ccb2508a2ba',NULL,'["model"]','{}',NULL,0,NULL,NULL,0);
INSERT INTO "runs" VALUES(2,1,'c2',NULL,'[]','{}',NULL,0,0,0,'finished',2,2,0,0,2,'2026-12-31 06:26:28.103240','2026-12-31 06:26:29.319020','main','["c1"]',NULL,NULL,NULL,NULL,NULL,NULL,'1f6085474c260f8507b1bd53c6376d9ce00e4f9200038ce475386ccb2508a2ba',NULL,'["navi21", "model:gfx9"]','{"navi21": "88f7475167db8597", "model:gfx9": "1f6085474c260f8507b1bd53c6376d9ce00e4f9200038ce475386ccb2508a2ba"}',NULL,0,NULL,NULL,0);
INSERT INTO "runs" VALUES(3,1,'c3',NULL,'[]','{}',NULL,0,0,0,'finished',2,2,0,1,1,'2026-12-31 06:26:30.670982','2026-12-31 06:26:31.680262','main','["c2", "c1"]',NULL,NULL,NULL,NULL,NULL,NULL,'1f6085474c260f8507b1bd53c6376d9ce00e4f9200038ce475386ccb2508a2ba',NULL,'["navi21", "model:gfx9"]','{"navi21": "88f7475167db8597", "model:gfx9": "1f6085474c260f8507b1bd53c6376d9ce00e4f9200038ce475386ccb2508a2ba"}',NULL,0,NULL,NULL,0);
INSERT INTO "runs" VALUES(4,2,'s1',NULL,'["gfx9"]','{}',NULL,1,0,0,'finished',2,1,1,2,0,'2026-12-31 06:26:32.998487','2026-12-31 06:26:34.784366',NULL,'[]',NULL,NULL,NULL,NULL,NULL,NULL,'1f6085474c260f8507b1bd53c6376d9ce00e4f9200038ce475386ccb2508a2ba',NULL,NULL,'{"navi21": "88f7475167db8597"}',NULL,0,NULL,NULL,0);
INSERT INTO "runs" VALUES(5,1,'c1',NULL,'[]','{}','[]',0,0,0,'finished',2,2,0,0,2,'2026-12-31 06:26:37.476814','2026-12-31 06:26:37.489564',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1f6085474c260f8507b1bd53c6376d9ce00e4f9200038ce475386ccb2508a2ba',NULL,'["navi21", "model:gfx9"]','{"navi21": "88f7475167db8597", "model:gfx9": "1f6085474c260f8507b1bd53c6376d9ce00e4f9200038ce475386ccb2508a2ba"}',NULL,0,1,NULL,0);
INSERT INTO "runs" VALUES(6,1,'local',NULL,'[]','{}',NULL,0,0,0,'finished',1,1,0,1,0,'2026-12-31 09:25:29.144009','2026-12-31 09:25:29.774001',NULL,'[]',NULL,NULL,NULL,NULL,NULL,NULL,'727c79ff7ddd3befb462a0ca4786e8ff58f3091a085cb312be91964e087b00ee',NULL,'["model"]','{}',NULL,0,NULL,NULL,1);
CREATE TABLE source_blobs (
	run_id INTEGER NOT NULL, 
	job_id INTEGER NOT NULL, 
	digest VARCHAR(64) NOT NULL, 
	CONSTRAINT pk_source_blobs PRIMARY KEY (run_id, job_id, digest), 
	CONSTRAINT fk_source_blobs_digest FOREIGN KEY(digest) REFERENCES blobs (digest), 
	CONSTRAINT fk_source_blobs_run_id FOREIGN KEY(run_id, job_id) REFERENCES jobs (run_id, id) ON DELETE CASCADE
);
INSERT INTO "source_blobs" VALUES(4,2,'7175dfe72ea3a5552f806ee67fe9ccaa61d1ee82ec1eff072b12e80e93d659aa');
INSERT INTO "source_blobs" VALUES(4,1,'47223c6dfe885f777f81da5f5abe58445ee2055aecb54a4393e7124d59046055');
CREATE TABLE sources (
	run_id INTEGER NOT NULL, 
	job_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	digest VARCHAR(64) NOT NULL, 
	unit JSON NOT NULL, 
	axes JSON, 
	CONSTRAINT pk_sources PRIMARY KEY (run_id, job_id), 
	CONSTRAINT fk_sources_run_id FOREIGN KEY(run_id, job_id) REFERENCES jobs (run_id, id) ON DELETE CASCADE
);
INSERT INTO "sources" VALUES(4,1,'bad.frag','47223c6dfe885f777f81da5f5abe58445ee2055aecb54a4393e7124d59046055','{"path": "bad.frag", "digest": "47223c6dfe885f777f81da5f5abe58445ee2055aecb54a4393e7124d59046055", "env": null, "language": "glsl", "stage": null, "entry_point": null, "includes": {}, "include_folders": [], "defines": {}, "constants": [], "front_end": null, "front_end_flags": [], "debug_info": false, "warnings_as_errors": false, "default_stage": null, "toolchain": null}',NULL);
INSERT INTO "sources" VALUES(4,2,'mean.comp@quick','7175dfe72ea3a5552f806ee67fe9ccaa61d1ee82ec1eff072b12e80e93d659aa','{"path": "mean.comp", "digest": "7175dfe72ea3a5552f806ee67fe9ccaa61d1ee82ec1eff072b12e80e93d659aa", "env": null, "language": "glsl", "stage": null, "entry_point": null, "includes": {}, "include_folders": [], "defines": {}, "constants": [], "front_end": null, "front_end_flags": [], "debug_info": false, "warnings_as_errors": false, "default_stage": null, "toolchain": null}',NULL);
CREATE TABLE tokens (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	digest VARCHAR(64) NOT NULL, 
	name TEXT NOT NULL, 
	role TEXT NOT NULL, 
	projects JSON, 
	created_at DATETIME NOT NULL, 
	revoked_at DATETIME, 
	CONSTRAINT uq_tokens_digest UNIQUE (digest)
);
CREATE TABLE toolchains (
	build TEXT NOT NULL, 
	version TEXT NOT NULL, 
	compiled BOOLEAN NOT NULL, 
	CONSTRAINT pk_toolchains PRIMARY KEY (build)
);
INSERT INTO "toolchains" VALUES('1f6085474c260f8507b1bd53c6376d9ce00e4f9200038ce475386ccb2508a2ba','0.1.0',1);
INSERT INTO "toolchains" VALUES('727c79ff7ddd3befb462a0ca4786e8ff58f3091a085cb312be91964e087b00ee','0.1.0',1);
CREATE TABLE trend_steps (
	run_id INTEGER NOT NULL, 
	target TEXT NOT NULL, 
	before_run_id INTEGER NOT NULL, 
	times JSON NOT NULL, 
	scales JSON NOT NULL, 
	basis TEXT NOT NULL, 
	CONSTRAINT pk_trend_steps PRIMARY KEY (run_id, target, before_run_id), 
	CONSTRAINT fk_trend_steps_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT fk_trend_steps_before_run_id FOREIGN KEY(before_run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "trend_steps" VALUES(2,'',1,'{}','{}','same');
INSERT INTO "trend_steps" VALUES(3,'',2,'{}','{}','same');
CREATE TABLE trends (
	run_id INTEGER NOT NULL, 
	target TEXT NOT NULL, 
	shaders INTEGER NOT NULL, 
	shader_set VARCHAR(64) NOT NULL, 
	hosts JSON NOT NULL, 
	totals JSON NOT NULL, 
	highest_resident_bytes BIGINT NOT NULL, 
	outliers JSON NOT NULL, 
	sample BLOB NOT NULL, 
	CONSTRAINT pk_trends PRIMARY KEY (run_id, target), 
	CONSTRAINT fk_trends_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "trends" VALUES(3,'',2,'7e240b4d35dcfa2e','["host"]','{"seconds:total": 0.002094952, "seconds:read": 0.000183303, "seconds:validate": 0.000232125, "seconds:dead-functions": 4.9022e-05, "seconds:inline": 3.8481e-05, "seconds:private-to-local": 4.1588e-05, "seconds:local-single-block": 2.9276e-05, "seconds:local-single-store": 2.18e-05, "seconds:sroa": 2.1841e-05, "seconds:ssa": 2.0228e-05, "seconds:fold": 5.298e-05, "seconds:dead-branches": 2.0828e-05, "seconds:copy-prop-arrays": 2.5528e-05, "seconds:fold-subgroups": 2.113e-05, "seconds:value-numbering": 4.1517e-05, "seconds:vector-dce": 2.2222e-05, "seconds:adce": 4.4464e-05, "seconds:merge-blocks": 2.0237e-05, "seconds:loop-unroll": 2.5928e-05, "seconds:loop-fusion": 2.0559e-05, "seconds:loop-peel": 1.8985e-05, "seconds:if-convert": 2.0949e-05, "seconds:write": 0.000113102, "seconds:free": 5.2338e-05, "seconds:select": 0.00050754, "seconds:allocate": 0.000438782, "jobs": 2.0, "resident": 89772032.0, "allocated": 0.0, "entry_points": 2.0, "sgprs": 12.0, "vgprs": 44.0, "spilled_sgprs": 0.0, "spilled_vgprs": 0.0, "scratch_bytes": 0.0, "lds_bytes": 0.0, "occupancy": 32.0, "instructions": 164.0, "valu": 45.0, "salu": 31.0, "smem": 2.0, "vmem": 86.0, "lds": 0.0, "branch": 0.0, "loops": 0.0, "uniform_branches": 0.0, "divergent_branches": 0.0, "cycles": 1376.0}',44892160,'[]',X'D079B868D50E4637B6B55C96F1862425C2E05A5B404F29E0D4010000D2D02E3A3DB82D3853F27E38CDAD9E374A38D637C5F18337883E6037BE332237C2D21D377AC31437A62E9F3727D61F3702524337E2132637C5F18337874027370DAC8A37EAF61937A48C383768AA1C37486914378BDF2237FCE42938B679A4375B581A394631E8380000803F00342B4C000000000000803F0000C04000004040000000000000000000000000000000000000804100001041000040400000803F0000803F000080400000000000000000000000000000000000000000000022445E8024CD77FCDD46EFF3E2EA562CE8A7960EC7E77CC449015C0A0000842EBB3AF7C6143900AA3339258CFC370F2A5937C8EBD837777685378B8A4B37A09B5037209B3E37849F0E386D993D37EAF76837C76C3C374F53D8373C924D37A951EA37578E393746737A37D4413C37AC1A2A37BA973C37AE3E9838A5480938B0ECBC390100AC390000803F00402B4C000000000000803F0000C04000002442000000000000000000000000000000000000804100001B43000028420000F0410000803F0000A442000000000000000000000000000000000000000000003644');
INSERT INTO "trends" VALUES(2,'',2,'7e240b4d35dcfa2e','["host"]','{"seconds:total": 0.00170396, "seconds:read": 0.000148048, "seconds:validate": 0.000201066, "seconds:dead-functions": 4.738e-05, "seconds:inline": 3.838e-05, "seconds:private-to-local": 4.4032e-05, "seconds:local-single-block": 2.5619e-05, "seconds:local-single-store": 2.0439e-05, "seconds:sroa": 2.1168e-05, "seconds:ssa": 1.9538e-05, "seconds:fold": 5.1517e-05, "seconds:dead-branches": 2.0617e-05, "seconds:copy-prop-arrays": 2.5488e-05, "seconds:fold-subgroups": 2.1531e-05, "seconds:value-numbering": 4.0946e-05, "seconds:vector-dce": 2.1762e-05, "seconds:adce": 3.8521e-05, "seconds:merge-blocks": 1.9637e-05, "seconds:loop-unroll": 2.5477e-05, "seconds:loop-fusion": 2.0258e-05, "seconds:loop-peel": 1.8575e-05, "seconds:if-convert": 2.0418e-05, "seconds:write": 0.000115816, "seconds:free": 4.4524e-05, "seconds:select": 0.000369111, "seconds:allocate": 0.000274234, "jobs": 2.0, "resident": 89759744.0, "allocated": 0.0, "entry_points": 2.0, "sgprs": 12.0, "vgprs": 8.0, "spilled_sgprs": 0.0, "spilled_vgprs": 0.0, "scratch_bytes": 0.0, "lds_bytes": 0.0, "occupancy": 32.0, "instructions": 27.0, "valu": 9.0, "salu": 2.0, "smem": 2.0, "vmem": 14.0, "lds": 0.0, "branch": 0.0, "loops": 0.0, "uniform_branches": 0.0, "divergent_branches": 0.0, "cycles": 1299.0}',44879872,'[]',X'D079B868D50E4637B6B55C96F1862425C2E05A5B404F29E0D4010000D2D02E3A3DB82D3853F27E38CDAD9E374A38D637C5F18337883E6037BE332237C2D21D377AC31437A62E9F3727D61F3702524337E2132637C5F18337874027370DAC8A37EAF61937A48C383768AA1C37486914378BDF2237FCE42938B679A4375B581A394631E8380000803F00342B4C000000000000803F0000C04000004040000000000000000000000000000000000000804100001041000040400000803F0000803F000080400000000000000000000000000000000000000000000022445E8024CD77FCDD4621553C49CD31CF4A9402FABC273B37697C02000000EF873A8C9EDF38AA181339F9C5EE37447857373B6CED373C924D3718B534371C51453799073337A27C0838300F3A371E4C68370F2743371889D3378DDA45372A77B8375C7D2F373EE272370B353737BD3923371AAF3337C0EF9D38DA04D1371FB268397E752B390000803F00342B4C000000000000803F0000C0400000A0400000000000000000000000000000000000008041000090410000C0400000803F0000803F00002041000000000000000000000000000000000000000000C02244');
INSERT INTO "trends" VALUES(1,'',2,'7e240b4d35dcfa2e','["host"]','{"seconds:total": 0.00170396, "seconds:read": 0.000148048, "seconds:validate": 0.000201066, "seconds:dead-functions": 4.738e-05, "seconds:inline": 3.838e-05, "seconds:private-to-local": 4.4032e-05, "seconds:local-single-block": 2.5619e-05, "seconds:local-single-store": 2.0439e-05, "seconds:sroa": 2.1168e-05, "seconds:ssa": 1.9538e-05, "seconds:fold": 5.1517e-05, "seconds:dead-branches": 2.0617e-05, "seconds:copy-prop-arrays": 2.5488e-05, "seconds:fold-subgroups": 2.1531e-05, "seconds:value-numbering": 4.0946e-05, "seconds:vector-dce": 2.1762e-05, "seconds:adce": 3.8521e-05, "seconds:merge-blocks": 1.9637e-05, "seconds:loop-unroll": 2.5477e-05, "seconds:loop-fusion": 2.0258e-05, "seconds:loop-peel": 1.8575e-05, "seconds:if-convert": 2.0418e-05, "seconds:write": 0.000115816, "seconds:free": 4.4524e-05, "seconds:select": 0.000369111, "seconds:allocate": 0.000274234, "jobs": 2.0, "resident": 89759744.0, "allocated": 0.0, "entry_points": 2.0, "sgprs": 12.0, "vgprs": 8.0, "spilled_sgprs": 0.0, "spilled_vgprs": 0.0, "scratch_bytes": 0.0, "lds_bytes": 0.0, "occupancy": 32.0, "instructions": 27.0, "valu": 9.0, "salu": 2.0, "smem": 2.0, "vmem": 14.0, "lds": 0.0, "branch": 0.0, "loops": 0.0, "uniform_branches": 0.0, "divergent_branches": 0.0, "cycles": 1299.0}',44879872,'[]',X'D079B868D50E4637B6B55C96F1862425C2E05A5B404F29E0D4010000D2D02E3A3DB82D3853F27E38CDAD9E374A38D637C5F18337883E6037BE332237C2D21D377AC31437A62E9F3727D61F3702524337E2132637C5F18337874027370DAC8A37EAF61937A48C383768AA1C37486914378BDF2237FCE42938B679A4375B581A394631E8380000803F00342B4C000000000000803F0000C04000004040000000000000000000000000000000000000804100001041000040400000803F0000803F000080400000000000000000000000000000000000000000000022445E8024CD77FCDD4621553C49CD31CF4A9402FABC273B37697C02000000EF873A8C9EDF38AA181339F9C5EE37447857373B6CED373C924D3718B534371C51453799073337A27C0838300F3A371E4C68370F2743371889D3378DDA45372A77B8375C7D2F373EE272370B353737BD3923371AAF3337C0EF9D38DA04D1371FB268397E752B390000803F00342B4C000000000000803F0000C0400000A0400000000000000000000000000000000000008041000090410000C0400000803F0000803F00002041000000000000000000000000000000000000000000C02244');
CREATE TABLE workers (
	name TEXT NOT NULL, 
	slots INTEGER NOT NULL, 
	build TEXT NOT NULL, 
	started_at DOUBLE NOT NULL, 
	seen_at DOUBLE NOT NULL, abilities TEXT DEFAULT '' NOT NULL, 
	CONSTRAINT pk_workers PRIMARY KEY (name)
);
CREATE INDEX ix_results_output_digest ON results (output_digest);
CREATE INDEX ix_runs_commit ON runs ("commit");
CREATE INDEX ix_runs_project_id_id ON runs (project_id, id);
CREATE INDEX ix_comparisons_base_run_id ON comparisons (base_run_id);
CREATE INDEX ix_comparisons_head_run_id ON comparisons (head_run_id);
CREATE INDEX ix_acceptances_project_id ON acceptances (project_id);
CREATE INDEX ix_jobs_input_digest ON jobs (input_digest);
CREATE INDEX ix_jobs_result_key ON jobs (result_key);
CREATE INDEX ix_jobs_run_id_chunk_number ON jobs (run_id, chunk_number);
CREATE UNIQUE INDEX ix_runs_project_id_idempotency_key ON runs (project_id, idempotency_key);
CREATE UNIQUE INDEX ix_comparisons_head_run_id_idempotency_key ON comparisons (head_run_id, idempotency_key);
CREATE INDEX ix_jobs_run_id_status ON jobs (run_id, status);
CREATE INDEX ix_entry_points_verdict ON entry_points (verdict);
CREATE INDEX ix_source_blobs_digest ON source_blobs (digest);
CREATE INDEX ix_job_sources_translation_key ON job_sources (translation_key);
CREATE INDEX ix_job_sources_run_id_source_id ON job_sources (run_id, source_id);
CREATE INDEX ix_chunks_turn_id ON chunks (turn, id);
CREATE INDEX ix_pipelines_digest ON pipelines (digest);
CREATE INDEX ix_pipelines_run_id_first_job_id ON pipelines (run_id, first_job_id);
CREATE INDEX ix_driver_results_listing_digest ON driver_results (listing_digest);
CREATE INDEX ix_job_figures_driver_key ON job_figures (driver_key);
CREATE INDEX ix_job_figures_run_id_chunk_number ON job_figures (run_id, chunk_number);
CREATE INDEX ix_buffer_blobs_digest ON buffer_blobs (digest);
CREATE INDEX ix_bisections_bad_run_id ON bisections (bad_run_id);
CREATE INDEX ix_count_parts_comparison_id ON count_parts (comparison_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('chunks',12);
INSERT INTO "sqlite_sequence" VALUES('runs',6);
INSERT INTO "sqlite_sequence" VALUES('comparisons',2);
INSERT INTO "sqlite_sequence" VALUES('bisections',1);
COMMIT;
