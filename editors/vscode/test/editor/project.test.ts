// phiscope.toml, with no setting of the extension made.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";

import { useWorkbench } from "../support/workbench";

const workbench = useWorkbench();

void it("follows phiscope.toml as it changes, until a setting is made", async () => {
  const code = await workbench.open({
    "a.ll": "declare void @f() #1\n@p = global ptr select (i1 true, ptr null, ptr null)\n",
    "phiscope.toml": 'llvm = 19\nseverity.undefined-attribute-group = "off"\n',
  });
  const problems = (errors: number, warnings: number) =>
    code.page
      .locator('[id="status.problems"]', {
        hasText: new RegExp(`^\\s*${errors}\\s+${warnings}\\s*$`),
      })
      .waitFor();
  await problems(1, 0);

  writeFileSync(join(code.folder, "phiscope.toml"), "llvm = 16\n");
  await problems(0, 1);

  code.configure({ "phiscope.llvm": 19 });
  await problems(1, 1);

  writeFileSync(join(code.folder, "phiscope.toml"), "exclued = []\n");
  await code.notification("the nearest is").waitFor();
  await problems(2, 1);
});
