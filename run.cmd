@echo off
rem .\run [ARGS] starts Qscope and .\run test runs the tests. This only finds a Python to run
rem bootstrap.py, which sets up .venv when needed.
rem There are no blocks in brackets, since a bracket in a path or an argument would end them.
setlocal EnableExtensions DisableDelayedExpansion
set "QSCOPE_LAUNCHER=%~f0"
set "QSCOPE_ROOT=%~dp0"
set "QSCOPE_PYTHON=%QSCOPE_ROOT%.venv\Scripts\python.exe"
set "QSCOPE_PART=window"
if "%~1"=="test" set "QSCOPE_PART=test"

if not exist "%QSCOPE_PYTHON%" goto find
"%QSCOPE_PYTHON%" -I -S "%QSCOPE_ROOT%bootstrap.py" ready %QSCOPE_PART% 2>nul
if "%errorlevel%"=="0" goto start

:find
rem Each is tried, because Windows comes with a "python" that only points to the Microsoft Store.
set "QSCOPE_STARTER="
if defined PYTHON call :try "%PYTHON%"
if not defined QSCOPE_STARTER call :try py
if not defined QSCOPE_STARTER call :try python
if not defined QSCOPE_STARTER call :try python3
if not defined QSCOPE_STARTER goto uv
call %QSCOPE_STARTER% "%QSCOPE_ROOT%bootstrap.py" install %QSCOPE_PART% 1>&2
if "%errorlevel%"=="0" goto start
exit /b 1

:try
call %1 -c "import pip, sys; sys.exit(sys.version_info.minor not in range(8, 99))" >nul 2>nul
if "%errorlevel%"=="0" set QSCOPE_STARTER=%1
exit /b 0

:uv
set "QSCOPE_UV=uv"
call uv --version >nul 2>nul
if "%errorlevel%"=="0" goto fetch
set "QSCOPE_UV=%QSCOPE_ROOT%.uv\bin\uv.exe"
if exist "%QSCOPE_UV%" goto fetch
echo No Python with pip was found. Fetching uv from astral.sh, to get one. 1>&2
set "UV_UNMANAGED_INSTALL=%QSCOPE_ROOT%.uv\bin"
rem PowerShell 5.1 cannot load its own modules from the path that PowerShell 7 leaves here.
set "PSModulePath="
call powershell -NoProfile -ExecutionPolicy Bypass -Command "Invoke-Expression (Invoke-RestMethod https://astral.sh/uv/install.ps1)" 1>&2
if exist "%QSCOPE_UV%" goto fetch
echo uv could not be fetched. Install Python 3.13 from python.org, then run this again. 1>&2
exit /b 1

:fetch
"%QSCOPE_UV%" run --no-project --isolated --python 3.13 "%QSCOPE_ROOT%bootstrap.py" install %QSCOPE_PART% 1>&2
if not "%errorlevel%"=="0" exit /b 1

:start
set "QSCOPE_SCRIPT=main.py"
if "%QSCOPE_PART%"=="test" set "QSCOPE_SCRIPT=bootstrap.py"
"%QSCOPE_PYTHON%" "%QSCOPE_ROOT%%QSCOPE_SCRIPT%" %*
exit /b %errorlevel%
