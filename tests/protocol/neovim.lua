-- What a user does in Neovim, on tests/fixtures/tour.ll. Prints what they would see.

local user = dofile(vim.fs.joinpath(vim.fs.dirname(arg[0]), "neovim_user.lua"))

local function has(code)
  return vim.iter(vim.diagnostic.get(0)):find(function(found)
    return found.code == code
  end)
end

vim.cmd.edit("tour.ll")
for _, code in ipairs({ "phi-stale-entry", "undef-flow-phi", "spill-order" }) do
  user.wait(code, function()
    return has(code)
  end)
  user.say(code .. " at line " .. has(code).lnum + 1)
end

user.code_action("%raise ]", "%raised")
user.wait("the fix", function()
  return not has("phi-stale-entry")
end)
user.say("fixed:" .. vim.api.nvim_get_current_line())

user.show(function()
  user.code_action("%same = add", "Preview instcombine")
end)
user.show(function()
  vim.cmd.LlvmPreview("simplifycfg")
end)

local function dump(pass, value)
  return ("*** IR Dump After %s on f ***\ndefine i8 @f() {\n  ret i8 %d\n}\n"):format(pass, value)
end
vim.fn.writefile(vim.split(dump("DCEPass", 1) .. dump("GVNPass", 2), "\n"), "build.log")
user.show(function()
  vim.cmd.LlvmLog("build.log")
end)
