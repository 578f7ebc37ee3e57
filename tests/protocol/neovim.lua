-- What a user does in Neovim, on tests/fixtures/tour.ll. Prints what they would see.

local function wait(what, condition)
  assert(vim.wait(60000, condition, 10), "gave up waiting for " .. what)
end

local function has(code)
  return vim.iter(vim.diagnostic.get(0)):find(function(found)
    return found.code == code
  end)
end

local function say(line)
  io.stdout:write(line, "\n")
end

local function code_action(at, title)
  vim.fn.search(at, "cw")
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title:find(title, 1, true) ~= nil
    end,
  })
end

local function show_preview(ask)
  local source = vim.api.nvim_get_current_buf()
  ask()
  wait("the preview", function()
    return vim.bo.filetype == "diff"
  end)
  say(table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n"))
  vim.api.nvim_set_current_buf(source)
end

vim.cmd.edit("tour.ll")
for _, code in ipairs({ "phi-stale-entry", "undef-flow-phi", "spill-order" }) do
  wait(code, function()
    return has(code)
  end)
  say(code .. " at line " .. has(code).lnum + 1)
end

code_action("%raise ]", "%raised")
wait("the fix", function()
  return not has("phi-stale-entry")
end)
say("fixed:" .. vim.api.nvim_get_current_line())

show_preview(function()
  code_action("%same = add", "Preview instcombine")
end)
show_preview(function()
  vim.cmd.LlvmPreview("simplifycfg")
end)

local function dump(pass, value)
  return ("*** IR Dump After %s on f ***\ndefine i8 @f() {\n  ret i8 %d\n}\n"):format(pass, value)
end
vim.fn.writefile(vim.split(dump("DCEPass", 1) .. dump("GVNPass", 2), "\n"), "build.log")
show_preview(function()
  vim.cmd.LlvmLog("build.log")
end)
