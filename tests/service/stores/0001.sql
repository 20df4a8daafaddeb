BEGIN TRANSACTION;
CREATE TABLE acceptances (
	id INTEGER NOT NULL, 
	project_id INTEGER NOT NULL, 
	comparison_id INTEGER NOT NULL, 
	reason TEXT NOT NULL, 
	regressions JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_acceptances PRIMARY KEY (id), 
	CONSTRAINT fk_acceptances_project_id FOREIGN KEY(project_id) REFERENCES projects (id)
);
INSERT INTO "acceptances" VALUES(1,3,1,'no passes on purpose','[{"metric": "instructions", "shader": "a.spv", "entry_point": "compute main", "base": 2.0, "head": 4.0, "change": "2 -> 4 (+100.0%)"}]','2026-12-25 20:19:32.873838');
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE blobs (
	digest VARCHAR(64) NOT NULL, 
	size INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	data BLOB NOT NULL, 
	CONSTRAINT pk_blobs PRIMARY KEY (digest)
);
INSERT INTO "blobs" VALUES('50bbbcad8f5000a93400afb13029392e342e54d97b997d7a9465e37564cd4880',384,'2026-12-25 17:44:19.197147',X'0302230700060100000000000F0000000000000011000200010000000E00030000000000010000000F00060005000000010000006D61696E0000000002000000100006000100000011000000010000000100000001000000470003000300000002000000480005000300000000000000230000000000000047000400020000002200000000000000470004000200000021000000000000001300020004000000210003000500000004000000150004000600000020000000000000001E000300030000000600000020000400070000000C0000000300000020000400080000000C000000060000003B00040007000000020000000C0000002B0004000600000009000000000000002B000400060000000A000000070000003600050004000000010000000000000005000000F80002000B00000041000500080000000C00000002000000090000003D000400060000000D0000000C00000080000500060000000E0000000D0000000A0000003E0003000C0000000E000000FD00010038000100');
INSERT INTO "blobs" VALUES('8044fc3d6e9a7243bab88d3b36ff24a0086ceba960f8a9e69f34b2a3bf43213f',256,'2026-12-25 17:44:19.197147',X'4F704361706162696C697479205368616465720A4F704D656D6F72794D6F64656C204C6F676963616C20474C534C3435300A4F70456E747279506F696E7420474C436F6D7075746520256D61696E20226D61696E220A4F70457865637574696F6E4D6F646520256D61696E204C6F63616C53697A652031203120310A25766F6964203D204F7054797065566F69640A2566756E6374696F6E203D204F705479706546756E6374696F6E2025766F69640A256D61696E203D204F7046756E6374696F6E2025766F6964204E6F6E65202566756E6374696F6E0A25656E747279203D204F704C6162656C0A4F7052657475726E0A4F7046756E6374696F6E456E640A');
INSERT INTO "blobs" VALUES('9f64a747e1b97f131fabb6b447296c9b6f0201e79fb3c5356e6c77e89b6a806a',4,'2026-12-25 17:44:19.197147',X'01020304');
INSERT INTO "blobs" VALUES('c05f429c5f10a89b9c8ec0d91f8a02f37e3fa4dc4300bd31ae01deb07e726aea',140,'2026-12-25 17:44:19.694426',X'030223070006010000000000050000000000000011000200010000000E00030000000000010000000F00050005000000010000006D61696E0000000010000600010000001100000001000000010000000100000013000200020000002100030003000000020000003600050002000000010000000000000003000000F800020004000000FD00010038000100');
INSERT INTO "blobs" VALUES('1b963a4d2263b645e3c1ff955893e1415e138b53205ecfd934e6e15b7d730db6',775,'2026-12-25 19:27:56.001696',X'4F704361706162696C697479205368616465720A4F704D656D6F72794D6F64656C204C6F676963616C20474C534C3435300A4F70456E747279506F696E7420474C436F6D7075746520256D61696E20226D61696E222025696E6465780A4F70457865637574696F6E4D6F646520256D61696E204C6F63616C53697A65203634203120310A2566696C65203D204F70537472696E672022776169742E636F6D70220A4F704465636F726174652025696E646578204275696C74496E204C6F63616C496E766F636174696F6E496E6465780A25766F6964203D204F7054797065566F69640A2566756E6374696F6E203D204F705479706546756E6374696F6E2025766F69640A25626F6F6C203D204F7054797065426F6F6C0A2575696E74203D204F7054797065496E7420333220300A25706F696E746572203D204F7054797065506F696E74657220496E707574202575696E740A25696E646578203D204F705661726961626C652025706F696E74657220496E7075740A2574776F203D204F70436F6E7374616E74202575696E7420320A256E6F6E65203D204F70436F6E7374616E74202575696E7420300A256D61696E203D204F7046756E6374696F6E2025766F6964204E6F6E65202566756E6374696F6E0A25656E747279203D204F704C6162656C0A256964203D204F704C6F6164202575696E742025696E6465780A25666577203D204F70554C6573735468616E2025626F6F6C20256964202574776F0A4F7053656C656374696F6E4D657267652025656E64204E6F6E650A4F704272616E6368436F6E646974696F6E616C20256665772025776169742025656E640A2577616974203D204F704C6162656C0A4F704C696E65202566696C65203720300A4F70436F6E74726F6C42617272696572202574776F202574776F20256E6F6E650A4F704C696E65202566696C65203820300A4F70436F6E74726F6C42617272696572202574776F202574776F20256E6F6E650A4F704272616E63682025656E640A25656E64203D204F704C6162656C0A4F7052657475726E0A4F7046756E6374696F6E456E640A');
INSERT INTO "blobs" VALUES('32dafe716ecba82e2a1e055a6d76a90bb77bf9fa047777e724afcc7539bb9cb3',420,'2026-12-25 19:27:58.775660',X'030223070006010000000000100000000000000011000200010000000E00030000000000010000000F00060005000000010000006D61696E00000000020000001000060001000000110000004000000001000000010000000700050003000000776169742E636F6D7000000047000400020000000B0000001D0000001300020004000000210003000500000004000000140002000600000015000400070000002000000000000000200004000800000001000000070000003B0004000800000002000000010000002B0004000700000009000000020000002B000400070000000A000000000000003600050004000000010000000000000005000000F80002000B0000003D000400070000000C00000002000000B0000500060000000D0000000C00000009000000F70003000E00000000000000FA0004000D0000000F0000000E000000F80002000F00000008000400030000000700000000000000E000040009000000090000000A00000008000400030000000800000000000000E000040009000000090000000A000000F90002000E000000F80002000E000000FD00010038000100');
INSERT INTO "blobs" VALUES('ea57c5ae80abaf6741177fe3246596b398350e69c1f23cde76912e0e25f38b23',141,'2026-12-25 20:19:17.952172',X'504B030414000000000068A2995DA3B75EDA11000000110000000D00000062696E2F73706972762D6F707423212F62696E2F73680A6578697420310A504B0102140314000000000068A2995DA3B75EDA11000000110000000D000000000000000000000080010000000062696E2F73706972762D6F7074504B050600000000010001003B0000003C0000000000');
INSERT INTO "blobs" VALUES('79c2aa44c00eafdf0443969aa807cd37e7bb8842fbf9cce750b923706891f1e6',404,'2026-12-25 20:19:17.999554',X'030223070006010000000000100000000000000011000200010000000E00030000000000010000000F00060005000000010000006D61696E0000000002000000100006000100000011000000010000000100000001000000470003000300000002000000480005000300000000000000230000000000000047000400020000002200000000000000470004000200000021000000000000001300020004000000210003000500000004000000150004000600000020000000000000001E000300030000000600000020000400070000000C0000000300000020000400080000000C000000060000003B00040007000000020000000C0000002B0004000600000009000000000000002B000400060000000A000000070000003600050004000000010000000000000005000000F80002000B00000041000500080000000C00000002000000090000003D000400060000000D0000000C00000080000500060000000E0000000D0000000A00000082000500060000000F0000000E0000000A0000003E0003000C0000000F000000FD00010038000100');
INSERT INTO "blobs" VALUES('d4ad2976a071c41ba00cfa9433d9350b64f8f6129c684038a92d7ed942de8189',348,'2026-12-25 20:19:19.044040',X'0302230700060100000000000D0000000000000011000200010000000E00030000000000010000000F00060005000000010000006D61696E0000000002000000100006000100000011000000010000000100000001000000470003000600000002000000480005000600000000000000230000000000000047000400020000002200000000000000470004000200000021000000000000001300020003000000210003000400000003000000150004000500000020000000000000001E000300060000000500000020000400070000000C0000000600000020000400080000000C000000050000003B00040007000000020000000C0000002B0004000500000009000000000000003600050003000000010000000000000004000000F80002000A00000041000500080000000B00000002000000090000003D000400050000000C0000000B0000003E0003000B0000000C000000FD00010038000100');
CREATE TABLE chunks (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	attempt INTEGER NOT NULL, 
	worker TEXT, 
	published_at DOUBLE, 
	lease_expires_at DOUBLE, 
	comparison_id INTEGER, 
	CONSTRAINT uq_chunks_run_id_number UNIQUE (run_id, number), 
	CONSTRAINT fk_chunks_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT fk_chunks_comparison_id FOREIGN KEY(comparison_id) REFERENCES comparisons (id) ON DELETE CASCADE
);
INSERT INTO "chunks" VALUES(5,3,1,0,NULL,NULL,NULL,NULL);
CREATE TABLE comparisons (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	base_run_id INTEGER NOT NULL, 
	head_run_id INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	policy JSON NOT NULL, 
	exact JSON NOT NULL, 
	measured JSON, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT fk_comparisons_base_run_id FOREIGN KEY(base_run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT fk_comparisons_head_run_id FOREIGN KEY(head_run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "comparisons" VALUES(1,5,6,'finished','{"thresholds": {"salu": {"percent": 0.0, "amount": 0.0}, "instructions": {"percent": 0.0, "amount": 0.0}}, "time": {"enabled": true, "total_percent": 3.0, "pass_percent": 15.0, "shader_percent": 30.0, "shader_pass_percent": 100.0, "max_rounds": 5}, "allow_missing": false, "max_measured_shaders": 1000, "accept": []}','{"regressions": [{"metric": "instructions", "shader": "a.spv", "entry_point": "compute main", "base": 2.0, "head": 4.0, "change": "2 -> 4 (+100.0%)"}], "metrics": [{"metric": "sgprs", "phase": null, "shared_base": 8, "shared_head": 8, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vgprs", "phase": null, "shared_base": 1, "shared_head": 1, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "spilled_sgprs", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "spilled_vgprs", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "scratch_bytes", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "lds_bytes", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "occupancy", "phase": null, "shared_base": 16, "shared_head": 16, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "instructions", "phase": null, "shared_base": 2, "shared_head": 4, "affected_base": 2, "affected_head": 4, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 2, "head": 4}], "most_helped": []}, {"metric": "valu", "phase": null, "shared_base": 0, "shared_head": 2, "affected_base": 0, "affected_head": 2, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 0, "head": 2}], "most_helped": []}, {"metric": "salu", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "smem", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "vmem", "phase": null, "shared_base": 2, "shared_head": 2, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "lds", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "branch", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "loops", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "uniform_branches", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "divergent_branches", "phase": null, "shared_base": 0, "shared_head": 0, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "cycles", "phase": null, "shared_base": 322, "shared_head": 324, "affected_base": 322, "affected_head": 324, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": "compute main", "base": 322, "head": 324}], "most_helped": []}], "notes": ["The runs differ in passes."], "shaders": {"shared": 1, "edited": 0, "added": 0, "missing": 0, "fixed": 0, "still_failing": 0}}','{"regressions": [], "metrics": [{"metric": "peak_bytes", "phase": null, "shared_base": 41584, "shared_head": 44900, "affected_base": 41584, "affected_head": 44900, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": null, "base": 41584, "head": 44900}], "most_helped": []}, {"metric": "peak_bytes", "phase": "read", "shared_base": 13476, "shared_head": 13476, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "peak_bytes", "phase": "validate", "shared_base": 19508, "shared_head": 19508, "affected_base": 0, "affected_head": 0, "helped": 0, "hurt": 0, "most_hurt": [], "most_helped": []}, {"metric": "peak_bytes", "phase": "write", "shared_base": 20917, "shared_head": 19261, "affected_base": 20917, "affected_head": 19261, "helped": 1, "hurt": 0, "most_hurt": [], "most_helped": [{"shader": "a.spv", "target": null, "entry_point": null, "base": 20917, "head": 19261}]}, {"metric": "peak_bytes", "phase": "free", "shared_base": 17230, "shared_head": 16326, "affected_base": 17230, "affected_head": 16326, "helped": 1, "hurt": 0, "most_hurt": [], "most_helped": [{"shader": "a.spv", "target": null, "entry_point": null, "base": 17230, "head": 16326}]}, {"metric": "peak_bytes", "phase": "select", "shared_base": 41584, "shared_head": 44900, "affected_base": 41584, "affected_head": 44900, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": null, "base": 41584, "head": 44900}], "most_helped": []}, {"metric": "peak_bytes", "phase": "allocate", "shared_base": 19606, "shared_head": 20422, "affected_base": 19606, "affected_head": 20422, "helped": 0, "hurt": 1, "most_hurt": [{"shader": "a.spv", "target": null, "entry_point": null, "base": 19606, "head": 20422}], "most_helped": []}], "times": [{"phase": null, "scope": "corpus", "shaders": 1, "rounds": 5, "base_seconds": 0.00206446, "ratio": 0.9097045749364107, "low": 0.8647882366821074, "high": 0.9569538281826147, "status": "ok"}, {"phase": "read", "scope": "corpus", "shaders": 1, "rounds": 5, "base_seconds": 0.000314449, "ratio": 1.0032087639047114, "low": 0.8258422348840364, "high": 1.2186683866035748, "status": "ok"}, {"phase": "validate", "scope": "corpus", "shaders": 1, "rounds": 5, "base_seconds": 0.000473297, "ratio": 0.9968818529383764, "low": 0.7793794353431627, "high": 1.2750829488852113, "status": "ok"}, {"phase": "write", "scope": "corpus", "shaders": 1, "rounds": 5, "base_seconds": 6.7206e-05, "ratio": 1.106968583927529, "low": 0.8449706951524729, "high": 1.4502034837804665, "status": "ok"}, {"phase": "free", "scope": "corpus", "shaders": 1, "rounds": 5, "base_seconds": 2.8192e-05, "ratio": 0.9812329273887785, "low": 0.7632687967318027, "high": 1.2614403496049988, "status": "ok"}, {"phase": "select", "scope": "corpus", "shaders": 1, "rounds": 5, "base_seconds": 0.00060251, "ratio": 1.1173694928559186, "low": 0.9615988734171068, "high": 1.2983735922322905, "status": "ok"}, {"phase": "allocate", "scope": "corpus", "shaders": 1, "rounds": 5, "base_seconds": 0.000196167, "ratio": 1.0903986844761595, "low": 0.8519484662221302, "high": 1.3955882758727063, "status": "ok"}, {"phase": null, "scope": "sum", "shaders": 1, "rounds": 5, "base_seconds": 0.00206446, "ratio": 0.9097045749364107, "low": 0.8100141008722063, "high": 1.0216642065479276, "status": "ok"}], "notes": [], "doubts": [], "shaders": null, "measurement": {"worker": "build-1:100", "finished_at": "2026-12-25T20:19:32.797657Z", "seconds": 12.808562479000102, "shaders": 1, "rounds": 5}}','2026-12-25 20:19:19.268816');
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
	cycles BIGINT, 
	CONSTRAINT pk_entry_points PRIMARY KEY (result_key, position), 
	CONSTRAINT fk_entry_points_result_key FOREIGN KEY(result_key) REFERENCES results ("key") ON DELETE CASCADE
);
INSERT INTO "entry_points" VALUES('e28a7861ae5416d11e1c9fbb2ff01e4fb04419b9fd1d1ca70853c07ba58c5d53',0,'main','compute',NULL,'verified','',1.0,NULL,8,1,0,0,0,0,16,3,1,0,0,2,0,0,0,0,0,323);
INSERT INTO "entry_points" VALUES('2131525a6948f0bdb886c00a8a131b5593c411336253709dc5b401a1d9212708',0,'main','compute',NULL,'inconclusive','it wrote no defined output',1.0,NULL,2,0,0,0,0,0,16,0,0,0,0,0,0,0,0,0,0,0);
INSERT INTO "entry_points" VALUES('b78ecd9e103d8275101d17d75ba26aa66dac97213e64871ff1b1cd5ccae7bb42',0,'main','compute',NULL,'mismatch','after the strip-unused pass, buffer 0.0, byte 0, is 0xfffffffc and should be 0xa',1.0,'strip-unused',8,1,0,0,0,0,10,3,1,0,0,2,0,0,0,0,0,332);
INSERT INTO "entry_points" VALUES('29aea5767955bab2f4bbb1d907d52b37e95a88c5ac51b2c074d26e6130ed617e',0,'main','compute',NULL,NULL,NULL,NULL,NULL,4,1,0,0,0,0,10,6,1,2,0,0,0,3,0,0,1,9);
INSERT INTO "entry_points" VALUES('a258cde16962445f493f82cd6327f05bc5b352cb621227ddba600ec532b55ed4',0,'main','compute',NULL,NULL,NULL,NULL,NULL,3,1,0,0,0,0,7,6,1,2,0,0,0,3,0,0,1,6);
INSERT INTO "entry_points" VALUES('9d1fd6b16be8b2654ef67026afba79d3e25e2915e905401d95fc2aeb1c1b0d09',0,'main','compute',NULL,NULL,NULL,NULL,NULL,8,1,0,0,0,0,16,2,0,0,0,2,0,0,0,0,0,322);
INSERT INTO "entry_points" VALUES('818868a9c2c685cd5a7edfd633ecc3194aa18b7291e69fe731b841f62a4e323e',0,'main','compute',NULL,NULL,NULL,NULL,NULL,8,1,0,0,0,0,16,4,2,0,0,2,0,0,0,0,0,324);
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
INSERT INTO "findings" VALUES('29aea5767955bab2f4bbb1d907d52b37e95a88c5ac51b2c074d26e6130ed617e',0,'divergent-barrier','warning','only some invocations of a workgroup may reach this barrier, which can hang the device',87,'OpControlBarrier %uint_2 %uint_2 %uint_0','wait.comp',7,'[{"reason": "lanes can go different ways at this branch", "offset": 77, "instruction": "OpBranchConditional %13 %15 %14", "source_file": null, "source_line": null}, {"reason": "an operand depends on the lane index", "offset": 69, "instruction": "%13 = OpULessThan %bool %12 %uint_2", "source_file": null, "source_line": null}, {"reason": "the built-in LocalInvocationIndex can differ between lanes", "offset": 65, "instruction": "%12 = OpLoad %uint %gl_LocalInvocationIndex", "source_file": null, "source_line": null}]');
INSERT INTO "findings" VALUES('29aea5767955bab2f4bbb1d907d52b37e95a88c5ac51b2c074d26e6130ed617e',1,'divergent-barrier','warning','only some invocations of a workgroup may reach this barrier, which can hang the device',95,'OpControlBarrier %uint_2 %uint_2 %uint_0','wait.comp',8,'[{"reason": "lanes can go different ways at this branch", "offset": 77, "instruction": "OpBranchConditional %13 %15 %14", "source_file": null, "source_line": null}, {"reason": "an operand depends on the lane index", "offset": 69, "instruction": "%13 = OpULessThan %bool %12 %uint_2", "source_file": null, "source_line": null}, {"reason": "the built-in LocalInvocationIndex can differ between lanes", "offset": 65, "instruction": "%12 = OpLoad %uint %gl_LocalInvocationIndex", "source_file": null, "source_line": null}]');
INSERT INTO "findings" VALUES('a258cde16962445f493f82cd6327f05bc5b352cb621227ddba600ec532b55ed4',0,'divergent-barrier','warning','only some invocations of a workgroup may reach this barrier, which can hang the device',87,'OpControlBarrier %uint_2 %uint_2 %uint_0','wait.comp',7,'[{"reason": "lanes can go different ways at this branch", "offset": 77, "instruction": "OpBranchConditional %13 %15 %14", "source_file": null, "source_line": null}, {"reason": "an operand depends on the lane index", "offset": 69, "instruction": "%13 = OpULessThan %bool %12 %uint_2", "source_file": null, "source_line": null}, {"reason": "the built-in LocalInvocationIndex can differ between lanes", "offset": 65, "instruction": "%12 = OpLoad %uint %gl_LocalInvocationIndex", "source_file": null, "source_line": null}]');
INSERT INTO "findings" VALUES('a258cde16962445f493f82cd6327f05bc5b352cb621227ddba600ec532b55ed4',1,'divergent-barrier','warning','only some invocations of a workgroup may reach this barrier, which can hang the device',95,'OpControlBarrier %uint_2 %uint_2 %uint_0','wait.comp',8,'[{"reason": "lanes can go different ways at this branch", "offset": 77, "instruction": "OpBranchConditional %13 %15 %14", "source_file": null, "source_line": null}, {"reason": "an operand depends on the lane index", "offset": 69, "instruction": "%13 = OpULessThan %bool %12 %uint_2", "source_file": null, "source_line": null}, {"reason": "the built-in LocalInvocationIndex can differ between lanes", "offset": 65, "instruction": "%12 = OpLoad %uint %gl_LocalInvocationIndex", "source_file": null, "source_line": null}]');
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
	result_key VARCHAR(64), 
	CONSTRAINT pk_jobs PRIMARY KEY (run_id, id), 
	CONSTRAINT uq_jobs_run_id_name_target UNIQUE (run_id, name, target), 
	CONSTRAINT fk_jobs_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT fk_jobs_input_digest FOREIGN KEY(input_digest) REFERENCES blobs (digest), 
	CONSTRAINT fk_jobs_result_key FOREIGN KEY(result_key) REFERENCES results ("key")
);
INSERT INTO "jobs" VALUES(1,1,'add é.spv','add é.spv','50bbbcad8f5000a93400afb13029392e342e54d97b997d7a9465e37564cd4880',384,'spv',NULL,NULL,1,'ok',0,'e28a7861ae5416d11e1c9fbb2ff01e4fb04419b9fd1d1ca70853c07ba58c5d53');
INSERT INTO "jobs" VALUES(1,2,'empty.spv','empty.spv',NULL,NULL,NULL,NULL,NULL,NULL,'failed',0,'4ac581abe65bc09ed4beeb117f49025788a0bfb42623e419cad0b0b5174fbdc8');
INSERT INTO "jobs" VALUES(1,3,'junk.spv','junk.spv','9f64a747e1b97f131fabb6b447296c9b6f0201e79fb3c5356e6c77e89b6a806a',4,'spv',NULL,NULL,3,'failed',0,'2a8675d0764934f634062c9421e2e9439fb7cdee36ce2a1c698e65aa338fe729');
INSERT INTO "jobs" VALUES(1,4,'text/idle.spvasm','text/idle.spv','8044fc3d6e9a7243bab88d3b36ff24a0086ceba960f8a9e69f34b2a3bf43213f',256,'spvasm',NULL,NULL,2,'ok',0,'2131525a6948f0bdb886c00a8a131b5593c411336253709dc5b401a1d9212708');
INSERT INTO "jobs" VALUES(2,1,'add é.spv','add é.spv','50bbbcad8f5000a93400afb13029392e342e54d97b997d7a9465e37564cd4880',384,'spv','vulkan1.3','gfx9',1,'failed',0,'b78ecd9e103d8275101d17d75ba26aa66dac97213e64871ff1b1cd5ccae7bb42');
INSERT INTO "jobs" VALUES(3,1,'waiting.spv','waiting.spv','50bbbcad8f5000a93400afb13029392e342e54d97b997d7a9465e37564cd4880',384,'spv',NULL,NULL,1,'pending',0,NULL);
INSERT INTO "jobs" VALUES(4,1,'wait.spvasm','wait.spv','1b963a4d2263b645e3c1ff955893e1415e138b53205ecfd934e6e15b7d730db6',775,'spvasm',NULL,'simd8',1,'ok',0,'a258cde16962445f493f82cd6327f05bc5b352cb621227ddba600ec532b55ed4');
INSERT INTO "jobs" VALUES(4,2,'wait.spvasm','wait.spv','1b963a4d2263b645e3c1ff955893e1415e138b53205ecfd934e6e15b7d730db6',775,'spvasm',NULL,'chip',1,'ok',0,'29aea5767955bab2f4bbb1d907d52b37e95a88c5ac51b2c074d26e6130ed617e');
INSERT INTO "jobs" VALUES(5,1,'a.spv','a.spv','79c2aa44c00eafdf0443969aa807cd37e7bb8842fbf9cce750b923706891f1e6',404,'spv',NULL,NULL,1,'ok',0,'9d1fd6b16be8b2654ef67026afba79d3e25e2915e905401d95fc2aeb1c1b0d09');
INSERT INTO "jobs" VALUES(6,1,'a.spv','a.spv','79c2aa44c00eafdf0443969aa807cd37e7bb8842fbf9cce750b923706891f1e6',404,'spv',NULL,NULL,1,'ok',0,'818868a9c2c685cd5a7edfd633ecc3194aa18b7291e69fe731b841f62a4e323e');
CREATE TABLE phase_lists (
	digest VARCHAR(64) NOT NULL, 
	names JSON NOT NULL, 
	CONSTRAINT pk_phase_lists PRIMARY KEY (digest)
);
INSERT INTO "phase_lists" VALUES('76c0912cd62b34c759d9a57218140f8cc4f7f79d0f14acd29766b148e19134b9','["read", "validate", "fold", "adce", "write", "free", "select", "allocate"]');
INSERT INTO "phase_lists" VALUES('9c31b3d22c2c694f2c8b784ace3185745a57486d4271eb3773a70129229023d8','["read", "validate", "strip-unused", "write", "free", "select", "allocate"]');
INSERT INTO "phase_lists" VALUES('2121d4791879d590f24157b4448cb902f722f4d1779b3430d33c4b300420c963','["read", "validate", "fold", "write", "free", "select", "allocate"]');
INSERT INTO "phase_lists" VALUES('faf188e9cee739ab03a0c315b77e932c0cca4a01ff4478b5cbc2d5c028a0d869','["read", "validate", "write", "free", "select", "allocate"]');
CREATE TABLE profiles (
	"key" VARCHAR(64) NOT NULL, 
	peaks JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_profiles PRIMARY KEY ("key")
);
INSERT INTO "profiles" VALUES('a646300827fe6822ed4965a11c45bd9337dd7447e5c9180540924b062a57eeae','[["read", 13476], ["validate", 19508], ["write", 19261], ["free", 16326], ["select", 44900], ["allocate", 20422]]','2026-12-25 20:19:22.126783');
INSERT INTO "profiles" VALUES('eb4eca8c24b9b6c25b010522fe8b705f4c85a0af09a03f983cd0c84dbf80fc31','[["read", 13476], ["validate", 19508], ["fold", 18153], ["adce", 18678], ["write", 20917], ["free", 17230], ["select", 41584], ["allocate", 19606]]','2026-12-25 20:19:22.170988');
CREATE TABLE projects (
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	CONSTRAINT pk_projects PRIMARY KEY (id), 
	CONSTRAINT uq_projects_name UNIQUE (name)
);
INSERT INTO "projects" VALUES(1,'engine');
INSERT INTO "projects" VALUES(2,'default');
INSERT INTO "projects" VALUES(3,'gated');
CREATE TABLE registered_toolchains (
	id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	name TEXT NOT NULL, 
	digest VARCHAR(64) NOT NULL, 
	flags JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_registered_toolchains PRIMARY KEY (id), 
	CONSTRAINT uq_registered_toolchains_key UNIQUE ("key"), 
	CONSTRAINT fk_registered_toolchains_digest FOREIGN KEY(digest) REFERENCES blobs (digest)
);
INSERT INTO "registered_toolchains" VALUES(1,'spirv-opt-5b7ea1baf14cae7a9dec33a8','spirv-opt','spirv-opt -O','ea57c5ae80abaf6741177fe3246596b398350e69c1f23cde76912e0e25f38b23','["-O"]','2026-12-25 20:19:17.953489');
CREATE TABLE remarks (
	result_key VARCHAR(64) NOT NULL, 
	position INTEGER NOT NULL, 
	pass_name TEXT NOT NULL, 
	applied BOOLEAN NOT NULL, 
	message TEXT NOT NULL, 
	subject TEXT, 
	source_file TEXT, 
	source_line BIGINT, 
	CONSTRAINT pk_remarks PRIMARY KEY (result_key, position), 
	CONSTRAINT fk_remarks_result_key FOREIGN KEY(result_key) REFERENCES results ("key") ON DELETE CASCADE
);
INSERT INTO "remarks" VALUES('29aea5767955bab2f4bbb1d907d52b37e95a88c5ac51b2c074d26e6130ed617e',0,'fold',0,'found nothing to do',NULL,NULL,NULL);
INSERT INTO "remarks" VALUES('a258cde16962445f493f82cd6327f05bc5b352cb621227ddba600ec532b55ed4',0,'fold',0,'found nothing to do',NULL,NULL,NULL);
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
	lint_seconds DOUBLE, 
	CONSTRAINT pk_results PRIMARY KEY ("key"), 
	CONSTRAINT fk_results_build FOREIGN KEY(build) REFERENCES toolchains (build), 
	CONSTRAINT fk_results_output_digest FOREIGN KEY(output_digest) REFERENCES blobs (digest), 
	CONSTRAINT fk_results_phase_list FOREIGN KEY(phase_list) REFERENCES phase_lists (digest)
);
INSERT INTO "results" VALUES('4ac581abe65bc09ed4beeb117f49025788a0bfb42623e419cad0b0b5174fbdc8',NULL,NULL,'2026-12-25 17:44:19.221154','{"kind": "rejected", "message": "the file is empty", "phase": null, "diagnostics": []}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES('e28a7861ae5416d11e1c9fbb2ff01e4fb04419b9fd1d1ca70853c07ba58c5d53','a3e69e510f34457b0ee3af42a1832687a644ad47bd4de3dab074d8495a115f3a','builder:1','2026-12-25 17:44:19.674472',NULL,'50bbbcad8f5000a93400afb13029392e342e54d97b997d7a9465e37564cd4880',384,'gfx10-wave32',0.003411068,0.006309077,23306240,'76c0912cd62b34c759d9a57218140f8cc4f7f79d0f14acd29766b148e19134b9','[0.000352101, 0.000640638, 0.000179216, 0.00011538, 7.7515e-05, 3.3239e-05, 0.001460772, 0.000539017]','[0, 6, 6, 6, 6, 6, 0, 3]','[6, 6, 6, 6, 6, 0, 3, 3]','[119, 111, 123, 125, 124, -14, 35, 30]','[13864, 19896, 18525, 18954, 21689, 17742, 43780, 19354]',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES('2a8675d0764934f634062c9421e2e9439fb7cdee36ce2a1c698e65aa338fe729','a3e69e510f34457b0ee3af42a1832687a644ad47bd4de3dab074d8495a115f3a','builder:1','2026-12-25 17:44:19.688318','{"kind": "invalid", "message": "word 0: not a SPIR-V binary: it starts with b''\\x01\\x02\\x03\\x04'', not the magic number [binary.magic]", "diagnostics": [{"code": "binary.magic", "message": "not a SPIR-V binary: it starts with b''\\x01\\x02\\x03\\x04'', not the magic number", "vuid": null, "offset": 0, "instruction": null, "source_file": null, "source_line": null}], "phase": "read"}',NULL,NULL,NULL,NULL,NULL,23306240,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES('2131525a6948f0bdb886c00a8a131b5593c411336253709dc5b401a1d9212708','a3e69e510f34457b0ee3af42a1832687a644ad47bd4de3dab074d8495a115f3a','builder:1','2026-12-25 17:44:19.694291',NULL,'c05f429c5f10a89b9c8ec0d91f8a02f37e3fa4dc4300bd31ae01deb07e726aea',140,'gfx10-wave32',0.002148219,0.00941858,23474176,'76c0912cd62b34c759d9a57218140f8cc4f7f79d0f14acd29766b148e19134b9','[0.000284281, 0.000424067, 0.000113378, 0.000139276, 8.8e-05, 4.8041e-05, 0.000643363, 0.000259003]','[0, 2, 2, 2, 2, 2, 0, 0]','[2, 2, 2, 2, 2, 0, 0, 0]','[57, 62, 68, 71, 71, 4, 19, 17]','[7300, 12140, 11449, 11932, 13104, 10838, 26667, 12835]',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES('b78ecd9e103d8275101d17d75ba26aa66dac97213e64871ff1b1cd5ccae7bb42','a3e69e510f34457b0ee3af42a1832687a644ad47bd4de3dab074d8495a115f3a','builder:1','2026-12-25 17:44:21.041958','{"kind": "mismatch", "message": "mismatch in compute entry point ''main'': after the strip-unused pass, buffer 0.0, byte 0, is 0xfffffffc and should be 0xa", "phase": "strip-unused", "diagnostics": []}',NULL,NULL,'gfx9',0.002635911,0.010880883,23343104,'9c31b3d22c2c694f2c8b784ace3185745a57486d4271eb3773a70129229023d8','[0.00042565, 0.000608601, 4.1111e-05, 0.000130753, 4.2233e-05, 0.001072457, 0.000307295]','[0, 6, 6, 6, 6, 0, 3]','[6, 6, 6, 6, 0, 3, 3]','[119, 112, 117, 114, -7, 49, 42]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES('29aea5767955bab2f4bbb1d907d52b37e95a88c5ac51b2c074d26e6130ed617e','5547b96541fa5dc8b81672353469bf368849a29f0a4f891756b63d3b49aa3f88','builder:1','2026-12-25 19:27:58.770509',NULL,'32dafe716ecba82e2a1e055a6d76a90bb77bf9fa047777e724afcc7539bb9cb3',420,'chip',0.002473236,NULL,33071104,'2121d4791879d590f24157b4448cb902f722f4d1779b3430d33c4b300420c963','[0.000338645, 0.00063426, 0.000148047, 8.3015e-05, 3.5006e-05, 0.000861666, 0.000363832]','[0, 11, 11, 11, 11, 0, 8]','[11, 11, 11, 11, 0, 8, 8]','[147, 189, 206, 209, 19, 98, 31]',NULL,2,0,NULL,NULL,1.14498699999998621024e-03);
INSERT INTO "results" VALUES('a258cde16962445f493f82cd6327f05bc5b352cb621227ddba600ec532b55ed4','5547b96541fa5dc8b81672353469bf368849a29f0a4f891756b63d3b49aa3f88','builder:1','2026-12-25 19:27:58.770509',NULL,'32dafe716ecba82e2a1e055a6d76a90bb77bf9fa047777e724afcc7539bb9cb3',420,'simd8',0.003099122,NULL,33067008,'2121d4791879d590f24157b4448cb902f722f4d1779b3430d33c4b300420c963','[0.000359694, 0.000989176, 0.000206176, 9.8555e-05, 3.8763e-05, 0.001074725, 0.000326222]','[0, 11, 11, 11, 11, 0, 8]','[11, 11, 11, 11, 0, 8, 8]','[146, 187, 203, 206, 16, 91, 24]',NULL,2,0,NULL,NULL,1.17979200000006834159e-03);
INSERT INTO "results" VALUES('9d1fd6b16be8b2654ef67026afba79d3e25e2915e905401d95fc2aeb1c1b0d09','87b80f8191dc339a86572411b55da0a275ceaf7b7134f7593e88af01e726668b','build-1:100','2026-12-25 20:19:19.043118',NULL,'d4ad2976a071c41ba00cfa9433d9350b64f8f6129c684038a92d7ed942de8189',348,'gfx10-wave32',0.002860143,NULL,33935360,'76c0912cd62b34c759d9a57218140f8cc4f7f79d0f14acd29766b148e19134b9','[0.000438943, 0.000687088, 0.000268034, 0.000143869, 0.000120446, 3.4565e-05, 0.000883125, 0.000278253]','[0, 7, 7, 6, 5, 5, 0, 2]','[7, 7, 6, 5, 5, 0, 2, 2]','[126, 127, 145, 149, 151, 10, 66, 24]',NULL,0,0,NULL,NULL,6.77669999999963579284e-05);
INSERT INTO "results" VALUES('818868a9c2c685cd5a7edfd633ecc3194aa18b7291e69fe731b841f62a4e323e','87b80f8191dc339a86572411b55da0a275ceaf7b7134f7593e88af01e726668b','build-1:100','2026-12-25 20:19:19.095912',NULL,'79c2aa44c00eafdf0443969aa807cd37e7bb8842fbf9cce750b923706891f1e6',404,'gfx10-wave32',0.002412343,NULL,33935360,'faf188e9cee739ab03a0c315b77e932c0cca4a01ff4478b5cbc2d5c028a0d869','[0.000343664, 0.000643197, 8.9076e-05, 3.4596e-05, 0.000990566, 0.000305143]','[0, 7, 7, 7, 0, 4]','[7, 7, 7, 0, 4, 4]','[127, 133, 138, 12, 90, 27]',NULL,0,0,NULL,NULL,6.67050000000557474777e-05);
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
	toolchain TEXT, 
	CONSTRAINT fk_runs_project_id FOREIGN KEY(project_id) REFERENCES projects (id), 
	CONSTRAINT fk_runs_toolchain FOREIGN KEY(toolchain) REFERENCES registered_toolchains ("key")
);
INSERT INTO "runs" VALUES(1,1,'c1',NULL,'[]','{}','["fold", "adce"]',1,1,0,'finished',4,2,2,3,0,'2026-12-25 17:44:19.216877','2026-12-25 17:44:19.695655',NULL,NULL,NULL);
INSERT INTO "runs" VALUES(2,2,'c2','vulkan1.3','["gfx9"]','{}','["strip-unused"]',1,0,0,'finished',1,0,1,1,0,'2026-12-25 17:44:20.572097','2026-12-25 17:44:21.052630',NULL,NULL,NULL);
INSERT INTO "runs" VALUES(3,2,'c3',NULL,'[]','{}',NULL,0,0,0,'running',1,0,0,0,0,'2026-12-25 17:44:21.414982',NULL,NULL,NULL,NULL);
INSERT INTO "runs" VALUES(4,2,'c4',NULL,'["simd8", "chip"]','{"chip": {"name": "chip", "wave_size": 64, "has_scalar_unit": true, "max_vgprs": 64, "max_sgprs": 102, "vgprs_per_simd": 256, "vgpr_granule": 4, "sgprs_per_simd": 800, "sgpr_granule": 16, "max_waves_per_simd": 10, "simds_per_unit": 4, "max_workgroups_per_unit": 16, "lds_bytes_per_unit": 65536, "max_lds_bytes": 65536, "lds_granule": 512, "lanes_per_cycle": 16, "unroll_limit": 32, "ballot_bits": 64, "subgroup_lowering": []}}','["fold"]',0,0,1,'finished',2,2,0,2,0,'2026-12-25 19:27:56.180482','2026-12-25 19:27:58.789601',NULL,NULL,NULL);
INSERT INTO "runs" VALUES(5,3,'c5',NULL,'[]','{}','["fold", "adce"]',0,0,0,'finished',1,1,0,1,0,'2026-12-25 20:19:18.374489','2026-12-25 20:19:19.060315','main','[]',NULL);
INSERT INTO "runs" VALUES(6,3,'c6',NULL,'[]','{}','[]',0,0,0,'finished',1,1,0,1,0,'2026-12-25 20:19:19.072933','2026-12-25 20:19:19.097741','topic','["c5"]',NULL);
CREATE TABLE toolchains (
	build TEXT NOT NULL, 
	version TEXT NOT NULL, 
	compiled BOOLEAN NOT NULL, 
	announced_at DOUBLE, 
	CONSTRAINT pk_toolchains PRIMARY KEY (build)
);
INSERT INTO "toolchains" VALUES('a3e69e510f34457b0ee3af42a1832687a644ad47bd4de3dab074d8495a115f3a','0.1.0',0,NULL);
INSERT INTO "toolchains" VALUES('5547b96541fa5dc8b81672353469bf368849a29f0a4f891756b63d3b49aa3f88','0.1.0',0,NULL);
INSERT INTO "toolchains" VALUES('87b80f8191dc339a86572411b55da0a275ceaf7b7134f7593e88af01e726668b','0.1.0',0,NULL);
CREATE INDEX ix_results_output_digest ON results (output_digest);
CREATE INDEX ix_runs_commit ON runs ("commit");
CREATE INDEX ix_runs_project_id_id ON runs (project_id, id);
CREATE INDEX ix_comparisons_base_run_id ON comparisons (base_run_id);
CREATE INDEX ix_comparisons_head_run_id ON comparisons (head_run_id);
CREATE INDEX ix_acceptances_project_id ON acceptances (project_id);
CREATE INDEX ix_jobs_input_digest ON jobs (input_digest);
CREATE INDEX ix_jobs_result_key ON jobs (result_key);
CREATE INDEX ix_jobs_run_id_chunk_number ON jobs (run_id, chunk_number);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('chunks',8);
INSERT INTO "sqlite_sequence" VALUES('runs',6);
INSERT INTO "sqlite_sequence" VALUES('comparisons',1);
COMMIT;
