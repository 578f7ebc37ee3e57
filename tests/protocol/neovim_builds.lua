-- What a user with two LLVMs does in Neovim. Prints what they would see.

local user = dofile(vim.fs.joinpath(vim.fs.dirname(arg[0]), "neovim_user.lua"))

vim.env.PATH = vim.fs.dirname(vim.env.OLD_OPT) .. ":" .. vim.env.PATH
vim.lsp.config("phiscope", { settings = { phiscope = { opt = vim.env.NEW_OPT } } })
vim.ui.select = function(choices, _, choose)
  choose(vim.iter(choices):find(function(choice)
    return choice.title:find("LLVM 14", 1, true)
  end))
end

-- No .ll file has been opened, so the server is not running yet.
vim.cmd.edit("a b.bc")
user.show(vim.cmd.LlvmBitcode)

user.edit("old.ll")
user.show(function()
  vim.cmd.LlvmCompare("instcombine")
end)

user.code_action("ret", "Upgrade the file")
user.wait("the upgrade", function()
  return vim.bo.modified
end)
user.say_buffer()
